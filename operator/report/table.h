/* Columns lined up for a terminal. Rows are held back, a few thousand at a time, to learn the widths. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

typedef struct {
    const char *name;
    bool figure; /* a decimal of our own making: lined up in a table, and never escaped */
} Heading;

typedef ARRAY(Heading) Headings;

typedef struct {
    size_t width;
    size_t decimals; /* of a column of figures: the most that any has */
} ColumnShape;

/* Start with {.headings = headings}. */
typedef struct {
    const Headings *headings;
    ColumnShape *shapes;
    Arena arena;
    Strings cells;
} Table;

void table_add(Table *table, const char *const cells[], Buffer *out);
/* Appends the rows that are held back. */
void table_print(Table *table, Buffer *out);
void table_done(Table *table);

size_t decimals_of(const char *figure);
/* Adds zeros. `decimals` may not be fewer than the figure has. */
const char *padded_figure(const char *figure, size_t decimals, Arena *arena);
