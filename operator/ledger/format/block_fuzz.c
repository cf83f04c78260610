#include "base/fuzzing.h"
#include "ledger/format/block.h"

/* Each line of the input becomes a frame, with NULs for commas, so that the reader meets sound frames of any content.
 */
static Buffer frames_of(char *text)
{
    AUTO(framer_done) Framer framer = {0};
    Buffer body = {0};
    for (char *line; (line = strsep(&text, "\n"));) {
        const size_t length = strlen(line);
        for (size_t i = 0; i < length; i++)
            line[i] = (char)(line[i] == ',' ? '\0' : line[i]);
        frame_pack(&framer, &(Buffer){line, length, length}, &body);
    }
    return body;
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    PackedBlock block = {.lines = 3, .body = frames_of(text)};
    AUTO(block_reader_done) BlockReader reader = {0};
    const char *value = "b", *part = "a";
    LineTest test = {1 << CELL_NAME, {&value, .count = 1}, {&part, .count = 1}};
    block_open(&reader, &block);
    const char *marks = block_sift(&reader, &(LineTests){&test, .count = 1});
    ARRAY_FOREACH (run, &reader.runs)
        for (size_t line = run->first; line < run->end; line++) {
            const char *name = block_cell(&reader, CELL_NAME, line);
            REQUIRE(marks[line] == (strcmp(name, value) == 0 || strcasestr(name, part)));
        }
    buffer_done(&block.body);
}
