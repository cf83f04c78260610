/* The terms that a CostModel and a BillingItem give an hour. Pure. */
#pragma once

#include "ledger/format/terms.h"

/* The terms refer to the arguments. */
Terms terms_of(const CostModel *model, const Price *price, const Method *method, const char *cluster);
/* The entry for this item and method that holds at the hour, or NULL: the latest whose `from` is not after it. */
const Price *price_at(const CostModel *model, const char *item, const char *method, int64_t hour);

/* Are quantities under these terms in this unit, with this divisor? */
bool terms_count_in(const Terms *terms, const char *unit, int64_t divisor);
