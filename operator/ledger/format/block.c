#include "ledger/format/block.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

enum { FULL_LINES = 2048, FULL_BYTES = 512 * 1024 };

static void end_run(BlockWriter *writer)
{
    if (writer->run)
        buffer_printf(&writer->cells[CELL_RUNS], "%" PRId64 "%c%" PRId64 "%c", writer->block.last_account, '\0',
                      writer->run, '\0');
    writer->run = 0;
}

bool block_writer_add(BlockWriter *writer, int64_t account, const char *const cells[CELL_KINDS])
{
    PackedBlock *block = &writer->block;
    if (account != block->last_account)
        end_run(writer);
    block->first_account = block->lines++ ? block->first_account : account;
    block->last_account = account;
    writer->run++;
    for (CellKind kind = CELL_NAME; kind < CELL_KINDS; kind++) {
        const char *text = cells[kind] ? cells[kind] : "";
        const size_t size = strlen(text) + 1;
        buffer_append(&writer->cells[kind], text, size);
        writer->bytes += size;
    }
    return block->lines == FULL_LINES || writer->bytes >= FULL_BYTES;
}

PackedBlock block_writer_take(BlockWriter *writer)
{
    end_run(writer);
    /* The last kinds have no frame if all their cells are empty. */
    size_t kinds = CELL_KINDS;
    while (kinds > CELL_NAME && writer->cells[kinds - 1].length == (size_t)writer->block.lines)
        kinds--;
    for (size_t kind = 0; kind < CELL_KINDS; kind++) {
        if (kind < kinds)
            frame_pack(&writer->framer, &writer->cells[kind], &writer->block.body);
        buffer_truncate(&writer->cells[kind], 0);
    }
    const PackedBlock block = writer->block;
    writer->block = (PackedBlock){0};
    writer->bytes = 0;
    return block;
}

void block_writer_done(BlockWriter *writer)
{
    for (size_t kind = 0; kind < CELL_KINDS; kind++)
        buffer_done(&writer->cells[kind]);
    buffer_done(&writer->block.body);
    framer_done(&writer->framer);
}

static void note_damage(BlockReader *reader, const char *what)
{
    if (!reader->damage.kind)
        error_fill(&reader->damage, ERROR_INVALID, "stored lines are damaged (%s); restore a backup", what);
}

/* Returns false if the kind has no frame. A damaged one gives no text. */
static bool unpack(BlockReader *reader, CellKind kind, Buffer *text)
{
    buffer_truncate(text, 0);
    const Buffer *body = &reader->block->body;
    size_t offset = 0;
    for (CellKind at = 0; offset < body->length; at++) {
        const size_t length = ZSTD_findFrameCompressedSize(body->data + offset, body->length - offset);
        if (ZSTD_isError(length)) {
            note_damage(reader, ZSTD_getErrorName(length));
            return true;
        }
        if (at == kind) {
            const char *fault = frame_unpack(&reader->framer, body->data + offset, length, text);
            if (fault)
                note_damage(reader, fault);
            return true;
        }
        offset += length;
    }
    return false;
}

static size_t line_count(const BlockReader *reader)
{
    return reader->runs.count ? reader->runs.items[reader->runs.count - 1].end : 0;
}

static bool has_cells(const Buffer *text, size_t count)
{
    size_t offset = 0;
    for (; count && offset < text->length; count--)
        offset += strlen(text->data + offset) + 1;
    return !count && offset == text->length;
}

/* It has one whole cell for each line, whatever is stored. */
static const Buffer *column_of(BlockReader *reader, CellKind kind)
{
    Buffer *text = &reader->columns[kind].text;
    if (reader->columns[kind].unpacked)
        return text;
    reader->columns[kind].unpacked = true;
    const size_t lines = line_count(reader);
    if (unpack(reader, kind, text)) {
        if (has_cells(text, lines))
            return text;
        note_damage(reader, "a column does not fit its lines");
        buffer_truncate(text, 0);
    }
    memset(buffer_extend(text, lines), 0, lines);
    return text;
}

const char *block_cell(BlockReader *reader, CellKind kind, size_t line)
{
    const Buffer *text = column_of(reader, kind);
    size_t at = reader->columns[kind].line, offset = reader->columns[kind].offset;
    if (line < at)
        at = offset = 0;
    for (; at < line && offset < text->length; at++)
        offset += strlen(text->data + offset) + 1;
    reader->columns[kind].line = at;
    reader->columns[kind].offset = offset;
    return buffer_text(text) + offset;
}

void block_open(BlockReader *reader, const PackedBlock *block)
{
    reader->block = block;
    reader->runs.count = 0;
    for (size_t kind = 0; kind < CELL_KINDS; kind++) {
        reader->columns[kind].unpacked = false;
        reader->columns[kind].line = reader->columns[kind].offset = 0;
    }
    Buffer *runs = &reader->columns[CELL_RUNS].text;
    unpack(reader, CELL_RUNS, runs);
    size_t lines = 0;
    for (const char *at = buffer_text(runs), *end = at + runs->length; at < end;) {
        const char *count = at + strlen(at) + 1;
        const size_t length = count < end ? strtoul(count, NULL, 10) : 0;
        if (!length || length > FULL_LINES - lines)
            break;
        *ARRAY_PUSH(&reader->runs) = (LineRun){strtoll(at, NULL, 10), lines, lines + length};
        lines += length;
        at = count + strlen(count) + 1;
    }
    if ((int64_t)lines != block->lines)
        note_damage(reader, "lines are missing");
}

/* In strides of a fixed length, which the compiler turns into vector instructions. */
static const char *fold_case(const Buffer *text, Buffer *folded)
{
    enum { STRIDE = 32 };
    buffer_truncate(folded, 0);
    buffer_append(folded, text->data, text->length);
    memset(buffer_extend(folded, STRIDE), 0, STRIDE);
    unsigned char *bytes = (unsigned char *)folded->data;
    for (size_t first = 0, length = text->length; first < length; first += STRIDE)
        for (size_t i = 0; i < STRIDE; i++)
            bytes[first + i] |= (unsigned char)((unsigned char)(bytes[first + i] - 'A') < 26 ? 0x20 : 0);
    return folded->data;
}

/* The rest of the column is searched at once, so that only a hit costs a walk to its line. Where hits are many, the
 * next cell by itself is quicker to search. */
static void mark_containing(const char *text, size_t length, const char *part, char *marks)
{
    const size_t part_length = strlen(part);
    size_t line = 0;
    for (const char *cell = text, *end = text + length; cell < end;) {
        const char *hit = strstr(cell, part);
        if (!hit && !(hit = memmem(cell, (size_t)(end - cell), part, part_length)))
            return;
        for (; cell <= hit; line++)
            cell += strlen(cell) + 1;
        marks[line - 1] |= 2;
    }
}

/* One search of the column is far quicker than comparing its cells, and rules out most blocks. */
static bool may_hold_any(const Buffer *text, const Strings *values)
{
    ARRAY_FOREACH (value, values)
        if (memmem(buffer_text(text), text->length, *value, strlen(*value) + 1))
            return true;
    return false;
}

static void mark_passing(BlockReader *reader, const LineTest *test, CellKind kind, char *marks, size_t lines)
{
    const Buffer *text = column_of(reader, kind);
    if (may_hold_any(text, &test->values))
        for (size_t line = 0; line < lines; line++)
            if (marks[line] == 1 && strings_contain(&test->values, block_cell(reader, kind, line)))
                marks[line] |= 2;
    if (!test->parts.count)
        return;
    const char *folded = fold_case(text, &reader->folded);
    ARRAY_FOREACH (part, &test->parts)
        mark_containing(folded, text->length, *part, marks);
}

const char *block_sift(BlockReader *reader, const LineTests *tests)
{
    const size_t lines = line_count(reader);
    buffer_truncate(&reader->passed, 0);
    /* 1 is for the tests so far, and 2 for the present one. */
    char *marks = memset(buffer_extend(&reader->passed, lines), 1, lines);
    ARRAY_FOREACH (test, tests) {
        for (CellKind kind = CELL_NAME; kind < CELL_KINDS; kind++)
            if (test->cells >> kind & 1 && memchr(marks, 1, lines))
                mark_passing(reader, test, kind, marks, lines);
        for (size_t line = 0; line < lines; line++)
            marks[line] = (char)(marks[line] == 3);
    }
    return marks;
}

void block_reader_done(BlockReader *reader)
{
    for (size_t kind = 0; kind < CELL_KINDS; kind++)
        buffer_done(&reader->columns[kind].text);
    buffer_done(&reader->folded);
    buffer_done(&reader->passed);
    array_done(&reader->runs);
    framer_done(&reader->framer);
}
