#include "report/sheet.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "json/json.h"

enum { FLUSH_BYTES = 32 * 1024 };

struct Sheet {
    SheetFormat format;
    const Headings *headings;
    Sink sink;
    Buffer out;
    Table table;
    int64_t rows, offered; /* written; and those too that are not on the page */
    Page page;
    Ranking ranking; /* unless its width is 0 */
    size_t most_ranked;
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

const Heading *headings_find(const Headings *headings, const char *title, Error *error)
{
    AUTO(buffer_done) Buffer titles = {0};
    ARRAY_FOREACH (heading, headings) {
        if (text_equal(heading->name, title))
            return heading;
        buffer_separate(&titles, ", ");
        buffer_add(&titles, heading->name);
    }
    error_fill(error, ERROR_INVALID, "these rows have no column \"%.60s\"; they have %s", title, buffer_text(&titles));
    return NULL;
}

int sheet_set_order(Sheet *sheet, Order order, size_t most, Error *error)
{
    const Headings *headings = sheet->headings;
    const Heading *heading = headings_find(headings, order.title, error);
    if (!heading)
        return -1;
    sheet->ranking = (Ranking){headings->count, (size_t)(heading - headings->items), heading->figure, order.descending,
                               .kept = sheet->page.limit ? (size_t)(sheet->page.offset + sheet->page.limit) : 0};
    sheet->most_ranked = most;
    return 0;
}

const Ranking *sheet_ranking(const Sheet *sheet)
{
    return sheet->ranking.width ? &sheet->ranking : NULL;
}

static bool is_past_page(const Sheet *sheet, int64_t rows)
{
    return sheet->page.limit && rows > sheet->page.offset + sheet->page.limit;
}

bool sheet_lacks_room(const Sheet *sheet, int64_t count)
{
    return !sheet_ranking(sheet) &&
           (count <= sheet->page.offset - sheet->offered || is_past_page(sheet, sheet->offered + 1));
}

void sheet_pass(Sheet *sheet, int64_t count)
{
    sheet->offered += count;
}

bool sheet_full(const Sheet *sheet)
{
    return !sheet->sink.total && !sheet_ranking(sheet) && is_past_page(sheet, sheet->offered);
}

static int write_row(Sheet *sheet, const char *const cells[], Error *error)
{
    if (sheet->format == SHEET_TABLE)
        table_add(&sheet->table, cells, &sheet->out);
    else if (sheet->format == SHEET_CSV)
        add_csv_row(sheet, cells);
    else
        add_json_row(sheet, cells);
    sheet->rows++;
    return sheet->out.length < FLUSH_BYTES ? 0 : flush(sheet, error);
}

int sheet_add(Sheet *sheet, const char *const cells[], Error *error)
{
    const bool shown = !sheet_lacks_room(sheet, 1);
    sheet->offered++;
    if (!sheet_ranking(sheet))
        return shown ? write_row(sheet, cells, error) : 0;
    ranking_add(&sheet->ranking, cells);
    const size_t kept = sheet->ranking.kept;
    if (sheet->ranking.rows.count > sheet->most_ranked && (!kept || kept > sheet->most_ranked))
        return error_set(error, ERROR_TOO_LARGE, "more than %zu rows to sort; narrow the report, or give it a limit",
                         sheet->most_ranked);
    return 0;
}

int sheet_end_order(Sheet *sheet, Error *error)
{
    Ranking *ranking = &sheet->ranking;
    AUTO(freep) const char **cells = xcalloc(ranking->width + 1, sizeof *cells);
    ranking_sort(ranking);
    for (size_t place = (size_t)sheet->page.offset; place < ranking->rows.count; place++) {
        cells[0] = ranking->rows.items[place]->cells;
        for (size_t i = 1; i < ranking->width; i++)
            cells[i] = cells[i - 1] + strlen(cells[i - 1]) + 1;
        if (write_row(sheet, cells, error) < 0)
            return -1;
    }
    ranking_done(ranking);
    return 0;
}

int sheet_finish(Sheet *sheet, Error *error)
{
    if (sheet_end_order(sheet, error) < 0)
        return -1;
    if (sheet->format == SHEET_TABLE)
        table_print(&sheet->table, &sheet->out);
    if (sheet->format == SHEET_TABLE && !sheet->rows)
        buffer_add(&sheet->out, "(no charge is in this range, or none matches exactly)\n");
    if (sheet->format == SHEET_JSON)
        buffer_add(&sheet->out, sheet->rows ? "\n]\n" : "]\n");
    if (sheet->sink.more)
        *sheet->sink.more = is_past_page(sheet, sheet->offered);
    if (sheet->sink.total)
        *sheet->sink.total = sheet->offered;
    return flush(sheet, error);
}

void sheet_freep(Sheet **pointer)
{
    Sheet *sheet = TAKE(*pointer);
    if (!sheet)
        return;
    table_done(&sheet->table);
    ranking_done(&sheet->ranking);
    buffer_done(&sheet->out);
    free(sheet);
}
