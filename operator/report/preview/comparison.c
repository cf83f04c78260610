#include "report/preview/comparison.h"

#include <string.h>

#include "base/timestamp.h"

static Difference *difference_for(Comparison *comparison, Map *rows, const Strings *cells, const char *currency)
{
    Arena *arena = &comparison->arena;
    buffer_truncate(&comparison->key, 0);
    buffer_add(&comparison->key, currency);
    ARRAY_FOREACH (cell, cells)
        buffer_printf(&comparison->key, " %zu %s", strlen(*cell), *cell);
    MapEntry *entry = map_entry(rows, comparison->key.data);
    if (!entry->value) {
        Difference *row = entry->value = arena_alloc(arena, 1, sizeof *row);
        row->currency = arena_strdup(arena, currency);
        row->cells.items = arena_alloc(arena, cells->count, sizeof *row->cells.items);
        ARRAY_FOREACH (cell, cells)
            row->cells.items[row->cells.count++] = arena_strdup(arena, *cell);
    }
    return entry->value;
}

void comparison_add_hour(Comparison *comparison, int64_t start)
{
    if (start < comparison->to)
        return;
    comparison->from = comparison->hours ? comparison->from : start;
    comparison->to = start + HOUR;
    comparison->hours++;
}

int comparison_add(Comparison *comparison, Side side, const Strings *cells, const char *currency, Decimal amount,
                   Error *error)
{
    Difference *row = difference_for(comparison, &comparison->accounts, cells, currency);
    Difference *total = difference_for(comparison, &comparison->totals, &(Strings){0}, currency);
    return decimal_add(&row->amounts[side], amount, error) < 0 ? -1 : decimal_add(&total->amounts[side], amount, error);
}

void comparison_warn(Comparison *comparison, const char *format, ...)
{
    AUTO(buffer_done) Buffer warning = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&warning, format, arguments);
    va_end(arguments);
    map_entry(&comparison->warnings, buffer_text(&warning));
}

static int compare_differences(const void *left, const void *right)
{
    const Difference *one = left, *other = right;
    int order = 0;
    for (size_t i = 0; !order && i < one->cells.count; i++)
        order = strcmp(one->cells.items[i], other->cells.items[i]);
    return order ? order : strcmp(one->currency, other->currency);
}

Differences differences_sorted(const Map *rows)
{
    Differences sorted = {0};
    MAP_FOREACH (entry, rows)
        *ARRAY_PUSH(&sorted) = *(const Difference *)entry->value;
    ARRAY_SORT(&sorted, compare_differences);
    return sorted;
}

int comparison_check(const Comparison *comparison, Decimal percent, Error *error)
{
    AUTO(array_done) Differences totals = differences_sorted(&comparison->totals);
    ARRAY_FOREACH (total, &totals) {
        Decimal billed = total->amounts[SIDE_BILLED], preview = total->amounts[SIDE_PREVIEW], allowed;
        Decimal move = {billed.units > preview.units ? billed.units - preview.units : preview.units - billed.units};
        /* A share that is out of range is more than any move. */
        if (decimal_scale(billed, percent.units, decimal_from_integer(100).units, DECIMAL_PLACES, &allowed, error) ==
                0 &&
            decimal_compare(move, allowed) > 0)
            return error_set(error, ERROR_INVALID, "the total in %s goes from %s to %s, which is more than %s%%",
                             total->currency, decimal_format(billed).text, decimal_format(preview).text,
                             decimal_format(percent).text);
    }
    return 0;
}

void comparison_done(Comparison *comparison)
{
    array_done(&comparison->models);
    array_done(&comparison->columns);
    map_done(&comparison->accounts);
    map_done(&comparison->totals);
    map_done(&comparison->warnings);
    buffer_done(&comparison->key);
    arena_done(&comparison->arena);
}
