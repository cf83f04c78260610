/* The series of a range query, held in memory. Pure. */
#pragma once

#include "base/map.h"
#include "prom/series.h"

/* A value that holds up to the step before `end`. */
typedef struct {
    double value;
    size_t end;
} Run;

typedef struct {
    Pairs labels; /* in order, none empty; the text outlives the matrix */
    const Run *runs;
} Row;

/* The zero value with `steps` set is empty. Points are passed as a double for each step: finite, or NAN for none. */
typedef struct {
    size_t steps;
    size_t limit; /* bytes, or 0. Once past it, it takes no more rows and does not settle */
    Arena arena;
    ARRAY(Row) rows;
} Matrix;

/* The text that rows refer to, each once. The zero value is empty. */
typedef struct {
    Map map;
    size_t size; /* bytes, roughly */
} Texts;

const char *texts_keep(Texts *texts, const char *text);
void texts_done(Texts *texts);

/* Copies the list and the points, unless there are none. */
void matrix_add(Matrix *matrix, const Pairs *labels, const double *points);
void matrix_points(const Matrix *matrix, const Row *row, double *points);
/* Puts the rows in order, and makes one of those with equal labels. False if two have a point at the same step. */
bool matrix_settle(Matrix *matrix);
size_t matrix_size(const Matrix *matrix);
void matrix_done(Matrix *matrix);

/* The series' points lie at first, first + step and so on. False if one is not finite, or if the series has a label of
 * the server's own other than its name. */
bool matrix_add_series(Matrix *matrix, const PromSeries *series, int64_t first, int64_t step, Texts *texts);
/* Gives a row as the server would, with the values' text in the arena. */
void matrix_series(const Matrix *matrix, const Row *row, int64_t first, int64_t step, Arena *arena, PromSeries *series);

/* As Prometheus orders series. */
int row_labels_compare(const Pairs *left, const Pairs *right);
