#include "report/preview/print.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "json/json.h"
#include "report/preview/markdown.h"
#include "report/table.h"

enum { PERCENT_FIGURE = 3, PERCENT_PLACES = 1 };

/* They follow the comparison's own columns. */
static const Heading FIGURES[] = {
    {"billed", true}, {"preview", true}, {"difference", true}, {"percent", true}, {"currency", false}};

typedef struct {
    const char **cells;
    size_t names; /* of them, before the figures */
    bool total;
} Row;

typedef ARRAY(Row) Rows;

/* One table. */
typedef struct {
    const Comparison *comparison;
    Rows rows;
} Part;

static void part_done(Part *part)
{
    array_done(&part->rows);
}

int preview_format_parse(const char *name, PreviewFormat *format, Error *error)
{
    static const char *const names[] = {"table", "csv", "json", "markdown"};
    int index = text_index(name, names, COUNT_OF(names));
    if (index < 0)
        return error_set(error, ERROR_INVALID,
                         "--output: there is no format \"%s\"; there are table, csv, json and markdown", name);
    *format = (PreviewFormat)index;
    return 0;
}

static const char *figure(Decimal value, Arena *arena)
{
    return arena_strdup(arena, decimal_format(value).text);
}

/* Empty if nothing was billed. */
static const char *percent_of(Decimal difference, Decimal billed, Arena *arena)
{
    Decimal percent;
    Error ignored;
    if (billed.units <= 0 || decimal_scale(difference, decimal_from_integer(100).units, billed.units, PERCENT_PLACES,
                                           &percent, &ignored) < 0)
        return "";
    return figure(percent, arena);
}

static int add_rows(const Comparison *comparison, bool total, Rows *rows, Arena *arena, Error *error)
{
    AUTO(array_done) Differences sorted = differences_sorted(total ? &comparison->totals : &comparison->accounts);
    size_t names = comparison->columns.count;
    ARRAY_FOREACH (sides, &sorted) {
        Decimal billed = sides->amounts[SIDE_BILLED], preview = sides->amounts[SIDE_PREVIEW], difference = preview;
        if (decimal_add(&difference, decimal_negate(billed), error) < 0)
            return -1;
        const char *figures[] = {figure(billed, arena), figure(preview, arena), figure(difference, arena),
                                 percent_of(difference, billed, arena), sides->currency};
        const char **cells = arena_alloc(arena, names + COUNT_OF(figures), sizeof *cells);
        for (size_t i = 0; i < names; i++)
            cells[i] = !total ? sides->cells.items[i] : i ? "" : "TOTAL";
        memcpy(cells + names, figures, sizeof figures);
        *ARRAY_PUSH(rows) = (Row){cells, names, total};
    }
    return 0;
}

/* Pads these columns to the same number of decimals, so that a reader can compare them by eye. */
static void align_decimals(Rows *rows, size_t first, size_t end, Arena *arena)
{
    size_t most = 0;
    ARRAY_FOREACH (row, rows)
        for (size_t i = first; i < end; i++)
            if (decimals_of(row->cells[i]) > most)
                most = decimals_of(row->cells[i]);
    ARRAY_FOREACH (row, rows)
        for (size_t i = first; i < end; i++)
            if (*row->cells[i])
                row->cells[i] = padded_figure(row->cells[i], most, arena);
}

static Headings headings_of(const Comparison *comparison)
{
    Headings headings = {0};
    ARRAY_FOREACH (column, &comparison->columns)
        *ARRAY_PUSH(&headings) = (Heading){*column, false};
    for (size_t i = 0; i < COUNT_OF(FIGURES); i++)
        *ARRAY_PUSH(&headings) = FIGURES[i];
    return headings;
}

static int print_sheet(const Comparison *comparison, const Rows *rows, SheetFormat format, Sink sink, Error *error)
{
    AUTO(array_done) Headings headings = headings_of(comparison);
    AUTO(sheet_freep) Sheet *sheet = sheet_new(format, &headings, sink);
    /* In a spreadsheet, a total would be summed with the rest. */
    ARRAY_FOREACH (row, rows)
        if (!(row->total && format == SHEET_CSV) && sheet_add(sheet, row->cells, error) < 0)
            return -1;
    return sheet_finish(sheet, error);
}

static void add_json_rows(const Comparison *comparison, const Rows *rows, cJSON *accounts, cJSON *totals)
{
    AUTO(array_done) Headings headings = headings_of(comparison);
    ARRAY_FOREACH (row, rows) {
        cJSON *object = json_push_object(row->total ? totals : accounts);
        for (size_t i = row->total ? row->names : 0; i < headings.count; i++)
            cJSON_AddStringToObject(object, headings.items[i].name, row->cells[i]);
    }
}

static void add_json(const Part *charges, const Part *invoices, Buffer *out)
{
    const Comparison *comparison = charges->comparison;
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set(json, "models", json_from_strings(&comparison->models));
    json_set_integer(json, "hours", comparison->hours);
    if (comparison->hours) {
        json_set_string(json, "from", timestamp_format(comparison->from).text);
        json_set_string(json, "to", timestamp_format(comparison->to).text);
    }
    cJSON *rows = cJSON_AddArrayToObject(json, "rows");
    add_json_rows(comparison, &charges->rows, rows, cJSON_AddArrayToObject(json, "totals"));
    if (invoices->rows.count) {
        rows = cJSON_AddArrayToObject(json, "payers");
        add_json_rows(invoices->comparison, &invoices->rows, rows, cJSON_AddArrayToObject(json, "payerTotals"));
    }
    cJSON *list = cJSON_AddArrayToObject(json, "warnings");
    MAP_FOREACH (warning, &comparison->warnings)
        cJSON_AddItemToArray(list, cJSON_CreateString(warning->key));
    json_print(json, out);
    buffer_add_char(out, '\n');
}

static void add_markdown_row(const Row *row, Buffer *out)
{
    for (size_t i = 0; i < row->names + COUNT_OF(FIGURES); i++) {
        const char *bold = row->total && *row->cells[i] ? "**" : "";
        buffer_add(out, "| ");
        if (i < row->names && !row->total)
            markdown_add_text(out, row->cells[i], true);
        else
            buffer_printf(out, "%s%s%s", bold, row->cells[i], bold);
        buffer_add_char(out, ' ');
    }
    buffer_add(out, "|\n");
}

static void add_markdown_heading(const Comparison *comparison, Buffer *out)
{
    buffer_add(out, comparison->models.count ? "### Preview of " : "### Preview of Contracts");
    ARRAY_FOREACH (model, &comparison->models) {
        buffer_add(out, model == comparison->models.items ? "" : ", ");
        markdown_add_text(out, *model, false);
    }
    buffer_printf(out, " over %" PRId64 " stored hour%s", comparison->hours, comparison->hours == 1 ? "" : "s");
    if (comparison->hours)
        buffer_printf(out, ", from %s to %s", timestamp_format(comparison->from).text,
                      timestamp_format(comparison->to).text);
    buffer_add(out, "\n\n");
}

static void add_markdown_table(const Part *part, Buffer *out)
{
    const Comparison *comparison = part->comparison;
    ARRAY_FOREACH (column, &comparison->columns) {
        buffer_add(out, "| ");
        if (strchr(*column, ':'))
            markdown_add_text(out, *column, true);
        else
            buffer_printf(out, "%c%s", toupper((unsigned char)**column), *column + 1);
        buffer_add_char(out, ' ');
    }
    buffer_add(out, "| Billed | Preview | Difference | % | Currency |\n");
    for (size_t i = 0; i < comparison->columns.count; i++)
        buffer_add(out, "|---");
    buffer_add(out, "|--:|--:|--:|--:|---|\n");
    ARRAY_FOREACH (row, &part->rows)
        add_markdown_row(row, out);
}

static void add_markdown(const Part *charges, const Part *invoices, Buffer *out)
{
    const Map *warnings = &charges->comparison->warnings;
    add_markdown_heading(charges->comparison, out);
    if (charges->comparison->models.count)
        add_markdown_table(charges, out);
    if (invoices->rows.count) {
        buffer_add(out, charges->comparison->models.count ? "\nInvoices:\n\n" : "");
        add_markdown_table(invoices, out);
    }
    buffer_add(out, map_count(warnings) ? "\nWarnings:\n\n" : "");
    MAP_FOREACH (warning, warnings) {
        buffer_add(out, "- ");
        markdown_add_text(out, warning->key, false);
        buffer_add_char(out, '\n');
    }
}

static int fill(Part *part, PreviewFormat format, Arena *arena, Error *error)
{
    if (add_rows(part->comparison, false, &part->rows, arena, error) < 0 ||
        add_rows(part->comparison, true, &part->rows, arena, error) < 0)
        return -1;
    if (format == PREVIEW_TABLE || format == PREVIEW_MARKDOWN) {
        size_t first = part->comparison->columns.count, percent = first + PERCENT_FIGURE;
        align_decimals(&part->rows, first, percent, arena);
        align_decimals(&part->rows, percent, percent + 1, arena);
    }
    return 0;
}

static int print_sheets(const Part *charges, const Part *invoices, SheetFormat format, Sink sink, Error *error)
{
    const Part *first = charges->comparison->models.count ? charges : invoices;
    if (print_sheet(first->comparison, &first->rows, format, sink, error) < 0)
        return -1;
    if (first == invoices || format == SHEET_CSV || !invoices->rows.count)
        return 0;
    return sink.write(sink.context, "\n", 1, error) < 0
               ? -1
               : print_sheet(invoices->comparison, &invoices->rows, format, sink, error);
}

int preview_print(const Comparison *comparison, const Comparison *invoices, PreviewFormat format, Sink sink,
                  Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(part_done) Part charges = {.comparison = comparison};
    AUTO(part_done) Part payers = {.comparison = invoices};
    if (fill(&charges, format, &arena, error) < 0 || fill(&payers, format, &arena, error) < 0)
        return -1;
    if (format == PREVIEW_TABLE || format == PREVIEW_CSV)
        return print_sheets(&charges, &payers, format == PREVIEW_CSV ? SHEET_CSV : SHEET_TABLE, sink, error);

    AUTO(buffer_done) Buffer out = {0};
    if (format == PREVIEW_JSON)
        add_json(&charges, &payers, &out);
    else
        add_markdown(&charges, &payers, &out);
    return sink.write(sink.context, out.data, out.length, error);
}
