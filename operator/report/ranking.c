#include "report/ranking.h"

#include <string.h>

static Decimal figure_of(const Ranking *ranking, const char *key)
{
    Decimal figure = {0};
    Error ignored;
    if (ranking->of_figures && *key)
        (void)decimal_parse_rounding(key, strlen(key), &figure, &ignored);
    return figure;
}

static int compare_to_row(const char *key, Decimal figure, const RankedRow *row)
{
    const Ranking *ranking = row->ranking;
    if (ranking->of_figures && (!*key || !*row->key))
        return !*key - !*row->key;
    const int order = ranking->of_figures ? decimal_compare(figure, row->figure) : strcmp(key, row->key);
    return ranking->descending ? -order : order;
}

static int compare_rows(const void *left_pointer, const void *right_pointer)
{
    const RankedRow *left = *(RankedRow *const *)left_pointer, *right = *(RankedRow *const *)right_pointer;
    const int order = compare_to_row(left->key, left->figure, right);
    return order ? order : (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

bool ranking_admits(const Ranking *ranking, const char *key)
{
    return !ranking->bar || compare_to_row(key, figure_of(ranking, key), ranking->bar) < 0;
}

void ranking_add(Ranking *ranking, const char *const cells[])
{
    if (!ranking_admits(ranking, cells[ranking->column]))
        return;
    size_t size = 0;
    for (size_t i = 0; i < ranking->width; i++)
        size += strlen(cells[i]) + 1;
    RankedRow *row = *ARRAY_PUSH(&ranking->rows) = xcalloc(1, sizeof *row + size);
    row->figure = figure_of(ranking, cells[ranking->column]);
    row->arrival = ranking->arrivals++;
    row->ranking = ranking;
    char *at = row->cells;
    for (size_t i = 0; i < ranking->width; i++) {
        row->key = i == ranking->column ? at : row->key;
        at = stpcpy(at, cells[i]) + 1;
    }
    if (ranking->kept && ranking->rows.count > ranking->kept + ranking->kept / 2)
        ranking_sort(ranking);
}

void ranking_sort(Ranking *ranking)
{
    ARRAY_SORT(&ranking->rows, compare_rows);
    while (ranking->kept && ranking->rows.count > ranking->kept)
        free(ranking->rows.items[--ranking->rows.count]);
    ranking->bar =
        ranking->kept && ranking->rows.count == ranking->kept ? ranking->rows.items[ranking->kept - 1] : NULL;
}

void ranking_done(Ranking *ranking)
{
    ARRAY_FOREACH (row, &ranking->rows)
        free(*row);
    array_done(&ranking->rows);
    *ranking = (Ranking){0};
}
