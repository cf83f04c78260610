/* One walk of the ledger for any number of Budgets. */
#pragma once

#include "finance/budget/spending.h"

typedef ARRAY(Spending *) SpendingList;

/* Replaces their hours within the range. `cluster` is the operator's own. */
int spendings_read(const SpendingList *list, HourRange range, Ledger *ledger, const char *cluster, int64_t now,
                   Error *error);
