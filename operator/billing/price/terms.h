/* What turns an hour's usage into money. It is fixed when the hour is opened, and the ledger keeps it. */
#pragma once

#include "api/costmodel.h"

typedef struct {
    const char *currency, *time_zone, *unit;
    int64_t divisor;
    int64_t minimum_duration; /* seconds */
    Tariff tariff;
} Terms;

/* The terms refer to the arguments. */
Terms terms_of(const CostModel *model, const Price *price, const Method *method);
/* The entry for this item and method that holds at the hour, or NULL: the latest whose `from` is not after it. */
const Price *price_at(const CostModel *model, const char *item, const char *method, int64_t hour);

/* The stored form. Equal terms give equal text. */
const char *terms_encode(const Terms *terms, Arena *arena);
int terms_decode(const char *text, Arena *arena, Terms *terms, Error *error);
/* Are quantities under these terms in this unit, with this divisor? */
bool terms_count_in(const Terms *terms, const char *unit, int64_t divisor);
