/* Exact fractions, from GMP, that can be written as expressions: each result lives until its Workings are done. */
#pragma once

#include <gmp.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/decimal.h"

typedef mpq_srcptr Fraction;

/* The zero value is empty. */
typedef ARRAY(mpq_ptr) Workings;

Fraction fraction_of(Workings *workings, Decimal value);
Fraction fraction_of_integer(Workings *workings, int64_t value);
Fraction fraction_add(Workings *workings, Fraction left, Fraction right);
Fraction fraction_subtract(Workings *workings, Fraction left, Fraction right);
Fraction fraction_multiply(Workings *workings, Fraction left, Fraction right);
/* `right` is not 0. */
Fraction fraction_divide(Workings *workings, Fraction left, Fraction right);
Fraction fraction_negate(Workings *workings, Fraction value);
Fraction fraction_least(Fraction left, Fraction right);
void workings_done(Workings *workings);

typedef enum { ROUND_HALF_EVEN, ROUND_DOWN } Rounding;

/* To at most DECIMAL_PLACES. Down is towards minus infinity. ERROR_TOO_LARGE if it is out of range. */
int fraction_round(Fraction value, int places, Rounding rounding, Decimal *result, Error *error);

/* Appends left × right with every digit, which may be more than a Decimal holds. */
void decimal_print_product(Decimal left, Decimal right, Buffer *out);
