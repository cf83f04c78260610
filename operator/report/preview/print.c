#include "report/preview/print.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "report/preview/markdown.h"
#include "report/table.h"
#include "json/json.h"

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

static void add_json(const Comparison *comparison, const Rows *rows, Buffer *out)
{
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set(json, "models", json_from_strings(&comparison->models));
    json_set_integer(json, "hours", comparison->hours);
    if (comparison->hours) {
        json_set_string(json, "from", timestamp_format(comparison->from).text);
        json_set_string(json, "to", timestamp_format(comparison->to).text);
    }
    AUTO(array_done) Headings headings = headings_of(comparison);
    cJSON *accounts = cJSON_AddArrayToObject(json, "rows"), *totals = cJSON_AddArrayToObject(json, "totals");
    ARRAY_FOREACH (row, rows) {
        cJSON *object = json_push_object(row->total ? totals : accounts);
        for (size_t i = row->total ? row->names : 0; i < headings.count; i++)
            cJSON_AddStringToObject(object, headings.items[i].name, row->cells[i]);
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
    buffer_add(out, "### Preview of ");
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

static void add_markdown(const Comparison *comparison, const Rows *rows, Buffer *out)
{
    const Map *warnings = &comparison->warnings;
    add_markdown_heading(comparison, out);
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
    ARRAY_FOREACH (row, rows)
        add_markdown_row(row, out);
    buffer_add(out, map_count(warnings) ? "\nWarnings:\n\n" : "");
    MAP_FOREACH (warning, warnings) {
        buffer_add(out, "- ");
        markdown_add_text(out, warning->key, false);
        buffer_add_char(out, '\n');
    }
}

int preview_print(const Comparison *comparison, PreviewFormat format, Sink sink, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Rows rows = {0};
    if (add_rows(comparison, false, &rows, &arena, error) < 0 || add_rows(comparison, true, &rows, &arena, error) < 0)
        return -1;
    if (format == PREVIEW_TABLE || format == PREVIEW_MARKDOWN) {
        size_t first = comparison->columns.count, percent = first + PERCENT_FIGURE;
        align_decimals(&rows, first, percent, &arena);
        align_decimals(&rows, percent, percent + 1, &arena);
    }
    if (format == PREVIEW_TABLE || format == PREVIEW_CSV)
        return print_sheet(comparison, &rows, format == PREVIEW_CSV ? SHEET_CSV : SHEET_TABLE, sink, error);

    AUTO(buffer_done) Buffer out = {0};
    if (format == PREVIEW_JSON)
        add_json(comparison, &rows, &out);
    else
        add_markdown(comparison, &rows, &out);
    return sink.write(sink.context, out.data, out.length, error);
}
