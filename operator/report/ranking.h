/* Rows in the order of one column. It can keep only the first so many, and then needs room for few more. Pure. */
#pragma once

#include "base/array.h"
#include "base/decimal.h"

typedef struct {
    Decimal figure;
    int64_t arrival; /* equal rows stay as they came */
    const char *key; /* its cell in that column */
    const struct Ranking *ranking;
    char cells[]; /* one after the other, each with its NUL */
} RankedRow;

/* Start with the first five members. */
typedef struct Ranking {
    size_t width, column;
    bool of_figures, descending; /* a figure that is empty comes last either way */
    size_t kept;                 /* 0 for all */

    ARRAY(RankedRow *) rows;
    const RankedRow *bar; /* a row must come before this one to be kept; or NULL */
    int64_t arrivals;
} Ranking;

/* Might a row that has this cell in that column be kept? */
bool ranking_admits(const Ranking *ranking, const char *key);
void ranking_add(Ranking *ranking, const char *const cells[]);
/* Puts the rows in order, and drops those that are not kept. */
void ranking_sort(Ranking *ranking);
void ranking_done(Ranking *ranking);
