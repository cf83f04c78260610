#include "prom/local/matrix.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

enum { TEXT_OVERHEAD = 96 }; /* bytes that a map needs beside a key */

const char *texts_keep(Texts *texts, const char *text)
{
    size_t before = map_count(&texts->map);
    const char *kept = map_entry(&texts->map, text)->key;
    texts->size += map_count(&texts->map) > before ? TEXT_OVERHEAD + strlen(text) : 0;
    return kept;
}

void texts_done(Texts *texts)
{
    map_done(&texts->map);
}

static bool ends_run(const double *points, size_t end, size_t steps)
{
    return end == steps || (points[end] != points[end - 1] && !(isnan(points[end]) && isnan(points[end - 1])));
}

/* NULL if there is no point. */
static const Run *pack(Matrix *matrix, const double *points)
{
    size_t count = 0;
    bool steady = memcmp((const void *)points, (const void *)(points + 1), (matrix->steps - 1) * sizeof *points) == 0;
    for (size_t end = steady ? matrix->steps : 1; end <= matrix->steps; end++)
        count += ends_run(points, end, matrix->steps);
    if (count == 1 && isnan(*points))
        return NULL;
    Run *runs = arena_alloc(&matrix->arena, count, sizeof *runs), *run = runs;
    for (size_t end = count == 1 ? matrix->steps : 1; end <= matrix->steps; end++)
        if (ends_run(points, end, matrix->steps))
            *run++ = (Run){points[end - 1], end};
    return runs;
}

static bool is_full(const Matrix *matrix)
{
    return matrix->limit && matrix_size(matrix) > matrix->limit;
}

void matrix_add(Matrix *matrix, const Pairs *labels, const double *points)
{
    Row row = {.runs = is_full(matrix) ? NULL : pack(matrix, points)};
    if (!row.runs)
        return;
    ARRAY_COPY(&row.labels, labels, &matrix->arena);
    *ARRAY_PUSH(&matrix->rows) = row;
}

void matrix_points(const Matrix *matrix, const Row *row, double *points)
{
    size_t step = 0;
    for (const Run *run = row->runs; step < matrix->steps; run++)
        for (const Run held = *run; step < held.end; step++)
            points[step] = held.value;
}

static int compare_text(const char *left, const char *right)
{
    return left == right ? 0 : strcmp(left, right);
}

int row_labels_compare(const Pairs *left, const Pairs *right)
{
    for (size_t i = 0; i < left->count && i < right->count; i++) {
        int order = compare_text(left->items[i].name, right->items[i].name);
        order = order ? order : compare_text(left->items[i].value, right->items[i].value);
        if (order)
            return order;
    }
    return (left->count > right->count) - (left->count < right->count);
}

static int compare_rows(const void *left, const void *right)
{
    return row_labels_compare(&((const Row *)left)->labels, &((const Row *)right)->labels);
}

static bool merge_rows(Matrix *matrix, Row *first, const Row *end)
{
    AUTO(freep) double *points = xcalloc(2 * matrix->steps, sizeof *points);
    double *more = points + matrix->steps;
    matrix_points(matrix, first, points);
    for (const Row *row = first + 1; row < end; row++) {
        matrix_points(matrix, row, more);
        for (size_t i = 0; i < matrix->steps; i++) {
            if (!isnan(points[i]) && !isnan(more[i]))
                return false;
            points[i] = isnan(points[i]) ? more[i] : points[i];
        }
    }
    first->runs = pack(matrix, points);
    return true;
}

bool matrix_settle(Matrix *matrix)
{
    if (is_full(matrix))
        return false;
    Row *rows = matrix->rows.items;
    size_t count = matrix->rows.count, ordered = 1, kept = 0;
    while (ordered < count && compare_rows(&rows[ordered - 1], &rows[ordered]) < 0)
        ordered++;
    if (ordered >= count)
        return true;
    ARRAY_SORT(&matrix->rows, compare_rows);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && compare_rows(&rows[first], &rows[end]) == 0)
            end++;
        if (end > first + 1 && !merge_rows(matrix, &rows[first], &rows[end]))
            return false;
        rows[kept++] = rows[first];
    }
    matrix->rows.count = kept;
    return true;
}

size_t matrix_size(const Matrix *matrix)
{
    return matrix->arena.size + matrix->rows.capacity * sizeof(Row);
}

void matrix_done(Matrix *matrix)
{
    array_done(&matrix->rows);
    arena_done(&matrix->arena);
}

/* A reply is in order, so most text is that of the series before, which is kept already. */
static const char *keep(Texts *texts, const char *text, const char *before)
{
    return before && strcmp(text, before) == 0 ? before : texts_keep(texts, text);
}

bool matrix_add_series(Matrix *matrix, const PromSeries *series, int64_t first, int64_t step, Texts *texts)
{
    AUTO(array_done) Pairs labels = {0};
    const Pairs *before = matrix->rows.count ? &matrix->rows.items[matrix->rows.count - 1].labels : NULL;
    ARRAY_FOREACH (label, &series->labels) {
        if (text_after(label->name, "__") && !text_equal(label->name, "__name__"))
            return false;
        Pair like = before && labels.count < before->count ? before->items[labels.count] : (Pair){0};
        if (*label->value)
            *ARRAY_PUSH(&labels) = (Pair){keep(texts, label->name, like.name), keep(texts, label->value, like.value)};
    }
    pairs_sort(&labels);

    AUTO(freep) double *points = xcalloc(matrix->steps, sizeof *points);
    for (size_t i = 0; i < matrix->steps; i++)
        points[i] = NAN;
    const char *previous = NULL;
    double value = 0;
    ARRAY_FOREACH (point, &series->points) {
        if (point->value != previous) {
            char *end = NULL;
            value = strtod(previous = point->value, &end);
            if (*end || end == previous || !isfinite(value))
                return false;
        }
        points[(point->time - first) / step] = value;
    }
    matrix_add(matrix, &labels, points);
    return true;
}

/* The fewest digits that give the value back. */
static const char *format_value(double value, Arena *arena)
{
    for (int digits = DBL_DIG;; digits++) {
        const char *text = arena_printf(arena, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == value)
            return text;
    }
}

void matrix_series(const Matrix *matrix, const Row *row, int64_t first, int64_t step, Arena *arena, PromSeries *series)
{
    series->labels.count = series->points.count = 0;
    ARRAY_FOREACH (label, &row->labels)
        *ARRAY_PUSH(&series->labels) = *label;
    size_t at = 0;
    for (const Run *run = row->runs; at < matrix->steps; at = run++->end) {
        const char *text = isnan(run->value) ? NULL : format_value(run->value, arena);
        for (; text && at < run->end; at++)
            *ARRAY_PUSH(&series->points) = (PromPoint){first + (int64_t)at * step, text};
    }
}
