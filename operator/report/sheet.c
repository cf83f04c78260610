#include "report/sheet.h"

#include <stdio.h>
#include <string.h>

#include "json/json.h"

enum { FLUSH_BYTES = 32 * 1024 };

struct Sheet {
    SheetFormat format;
    const Headings *headings;
    Sink sink;
    Buffer out;
    Table table;
    int64_t rows; /* written */
    Page page;    /* its offset counts down */
    bool full;
};

static int write_standard_output(void *context, const char *bytes, size_t length, Error *error)
{
    (void)context;
    if (fwrite(bytes, 1, length, stdout) != length || fflush(stdout) != 0)
        return error_errno(error, "writing the output");
    return 0;
}

const Sink STANDARD_OUTPUT = {.write = write_standard_output};

static void add_csv_cell(const char *text, bool figure, Buffer *out)
{
    /* A spreadsheet runs a cell that starts like a formula, even after spaces. Where its separator is a semicolon or a
     * tab, quotes keep a cell from being split at one. */
    const char *start = text + strspn(text, " ");
    bool formula = !figure && *start && strchr("=+-@\t\r\n", *start), quoted = strpbrk(text, "\",;\t\r\n");
    buffer_add(out, quoted ? "\"" : "");
    buffer_add(out, formula ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buffer_append(out, text, (size_t)(quote + 1 - text));
        buffer_add_char(out, '"');
    }
    buffer_add(out, text);
    buffer_add(out, quoted ? "\"" : "");
}

static void add_csv_row(Sheet *sheet, const char *const cells[])
{
    for (size_t i = 0; i < sheet->headings->count; i++) {
        const Heading *heading = &sheet->headings->items[i];
        buffer_add(&sheet->out, i ? "," : "");
        add_csv_cell(cells ? cells[i] : heading->name, heading->figure, &sheet->out);
    }
    buffer_add(&sheet->out, "\r\n");
}

static void add_json_row(Sheet *sheet, const char *const cells[])
{
    buffer_add(&sheet->out, sheet->rows ? ",\n  {" : "\n  {");
    for (size_t i = 0; i < sheet->headings->count; i++) {
        buffer_add(&sheet->out, i ? ", " : "");
        json_print_string(sheet->headings->items[i].name, &sheet->out);
        buffer_add(&sheet->out, ": ");
        json_print_string(cells[i], &sheet->out);
    }
    buffer_add_char(&sheet->out, '}');
}

Sheet *sheet_new(SheetFormat format, const Headings *headings, Sink sink)
{
    Sheet *sheet = xcalloc(1, sizeof *sheet);
    *sheet = (Sheet){.format = format, .headings = headings, .sink = sink, .table = {.headings = headings}};
    if (format == SHEET_JSON)
        buffer_add_char(&sheet->out, '[');
    if (format == SHEET_CSV) {
        buffer_add(&sheet->out, "\xEF\xBB\xBF"); /* without it, Excel does not read the file as UTF-8 */
        add_csv_row(sheet, NULL);
    }
    return sheet;
}

static int flush(Sheet *sheet, Error *error)
{
    int result = sheet->sink.write(sheet->sink.context, buffer_text(&sheet->out), sheet->out.length, error);
    buffer_truncate(&sheet->out, 0);
    return result;
}

void sheet_set_page(Sheet *sheet, Page page)
{
    sheet->page = page;
}

bool sheet_skip(Sheet *sheet, int64_t count)
{
    bool before = count <= sheet->page.offset;
    sheet->page.offset -= before ? count : 0;
    return before;
}

bool sheet_full(const Sheet *sheet)
{
    return sheet->full;
}

int sheet_add(Sheet *sheet, const char *const cells[], Error *error)
{
    sheet->full = sheet->page.limit && sheet->rows == sheet->page.limit;
    if (sheet->full || sheet_skip(sheet, 1))
        return 0;
    if (sheet->format == SHEET_TABLE)
        table_add(&sheet->table, cells, &sheet->out);
    else if (sheet->format == SHEET_CSV)
        add_csv_row(sheet, cells);
    else
        add_json_row(sheet, cells);
    sheet->rows++;
    return sheet->out.length < FLUSH_BYTES ? 0 : flush(sheet, error);
}

int sheet_finish(Sheet *sheet, Error *error)
{
    if (sheet->format == SHEET_TABLE)
        table_print(&sheet->table, &sheet->out);
    if (sheet->format == SHEET_TABLE && !sheet->rows)
        buffer_add(&sheet->out, "(no charge is in this range, or none matches exactly)\n");
    if (sheet->format == SHEET_JSON)
        buffer_add(&sheet->out, sheet->rows ? "\n]\n" : "]\n");
    if (sheet->sink.more)
        *sheet->sink.more = sheet->full;
    return flush(sheet, error);
}

void sheet_freep(Sheet **pointer)
{
    Sheet *sheet = TAKE(*pointer);
    if (!sheet)
        return;
    table_done(&sheet->table);
    buffer_done(&sheet->out);
    free(sheet);
}
