/* Exact decimal numbers: 18 places after the point, and a magnitude below 10^20. No binary floating point is involved.
 * Whatever rounds does so once, half to even. Whatever leaves the range fails. The zero value is 0. */
#pragma once

#include "base/error.h"

enum { DECIMAL_PLACES = 18 };

__extension__ typedef __int128 DecimalUnits;

typedef struct {
    DecimalUnits units; /* of 10^-18 */
} Decimal;

/* Text by value, so that it can be used inside a call: printf("%s", decimal_format(amount).text). */
typedef struct {
    char text[48];
} DecimalText;

Decimal decimal_from_integer(int64_t value);
/* Reads 12, -0.05, .5 or 5e-7, and refuses a number that needs more than `places` decimals. */
int decimal_parse(const char *text, int places, Decimal *result, Error *error);
/* Reads the same forms from `length` bytes, rounding at the 18th decimal. ERROR_TOO_LARGE if out of range. */
int decimal_parse_rounding(const char *text, size_t length, Decimal *result, Error *error);
/* Plain digits with no exponent and no trailing zero: 5.01, 3, -0.000002. */
DecimalText decimal_format(Decimal value);
/* The same with at least `places` decimals, so that a column lines up. */
DecimalText decimal_format_padded(Decimal value, int places);

int decimal_compare(Decimal left, Decimal right);
Decimal decimal_negate(Decimal value);
/* Adds to `sum`, which is untouched on failure. */
int decimal_add(Decimal *sum, Decimal value, Error *error);
/* left × right, rounded to `places`. */
int decimal_multiply(Decimal left, Decimal right, int places, Decimal *product, Error *error);
/* value × numerator ÷ denominator, rounded to `places`. The denominator is positive. */
int decimal_scale(Decimal value, DecimalUnits numerator, DecimalUnits denominator, int places, Decimal *result,
                  Error *error);
