/* What was billed beside what would have been, by some columns and currency. Pure. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/decimal.h"
#include "base/map.h"

typedef enum { SIDE_BILLED, SIDE_PREVIEW, SIDES } Side;

typedef struct {
    Strings cells; /* none for a total */
    const char *currency;
    Decimal amounts[SIDES];
} Difference;

typedef ARRAY(Difference) Differences;

/* The zero value is empty. */
typedef struct {
    Arena arena;
    Strings models, columns; /* the names are borrowed */
    int64_t from, to, hours; /* there may be fewer hours than lie between the two */
    Map accounts, totals;
    Map warnings; /* only the keys count, so each is said once */
    Buffer key;
} Comparison;

/* In order of time. An hour that comes again counts once. */
void comparison_add_hour(Comparison *comparison, int64_t start);
int comparison_add(Comparison *comparison, Side side, const Strings *cells, const char *currency, Decimal amount,
                   Error *error);
void comparison_warn(Comparison *comparison, const char *format, ...) PRINTF(2, 3);
/* The values of `accounts` or of `totals`, in order. The caller calls array_done(). */
Differences differences_sorted(const Map *rows);
/* Fails if the total of any currency moves by more than `percent`, up or down. From nothing, any amount is more. */
int comparison_check(const Comparison *comparison, Decimal percent, Error *error);
void comparison_done(Comparison *comparison);
