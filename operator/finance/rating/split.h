/* Splits an amount so that the parts sum to it: by largest remainder, ties by name. Pure. */
#pragma once

#include "base/array.h"
#include "base/decimal.h"

typedef struct {
    const char *name;
    Decimal weight; /* above 0 */
    Decimal amount; /* the result */
} Part;

typedef ARRAY(Part) Parts;

/* `whole` is not negative and has at most `places` decimals, as each part will. `sum` is set to the weights' sum. */
int split_amount(Decimal whole, int places, Parts *parts, Decimal *sum, Error *error);
