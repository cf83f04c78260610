/* Prices usage. Pure and exact. */
#pragma once

#include "billing/price/override.h"
#include "billing/price/terms.h"

/* With sorted usage, each account has one subtotal. */
int price_usage(const Terms *terms, const Usage *usage, Charges *charges, Error *error);

/* The quantity of points that sum to `sum`, with no minimum. */
int plain_quantity(MeterType type, int64_t step, int64_t divisor, Decimal sum, Decimal *quantity, Error *error);

enum { EFFICIENCY_PLACES = 4 };

/* Of one line, from the sums of its points. */
int line_efficiency(MeterType type, int64_t step, int64_t divisor, Decimal sum, Decimal used, Decimal amount,
                    Efficiency *efficiency, Error *error);
/* Used over held. Returns false if there is none: with no reading, or nothing held. */
bool efficiency_ratio(const Efficiency *efficiency, Decimal *ratio);
