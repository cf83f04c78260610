/* Which CostModel owns an hour. The answer is stored with the hour, where statuses, Bills, reports and previews read
 * it.
 *
 * An hour is its opener's. While no model has that name, it belongs to the heir: the model that has its cluster,
 * reaches back to it and bills in its currency. So a rename takes the months along, and a deletion leaves them. Pure.
 */
#pragma once

#include "billing/plan/identity.h"
#include "billing/plan/plan.h"
#include "ledger/billers.h"
#include "ledger/tenures.h"

typedef struct {
    const Plan *plan;
    const int64_t *first_hours; /* of each of the plan's models */
    const Billers *billers;
    const Aliases *aliases;
} Succession;

/* The hours in [from, to) are the heir's, and the rest the opener's. The zero value leaves all to the opener. */
typedef struct {
    const char *heir;
    int64_t from, to;
} Inheritance;

/* Operators that share a ledger may have different models, so only one of them decides: the cluster's own or, if it has
 * none, the one that measured the hours. */
bool owner_is_ours_to_decide(const Succession *succession, const Tenure *tenure);
Inheritance owner_decide(const Succession *succession, const Tenure *tenure, const char *currency);
