/* What the charges of a cover come to in each hour, and one walk of the ledger for any number of covers. */
#pragma once

#include "finance/budget/cover.h"
#include "finance/budget/standing.h"

typedef struct {
    Cover cover;
    SpentHours hours;

    /* Private to this folder. */
    bool read, wanted;
    bool selected; /* by the hour that is being read */
} Spending;

typedef ARRAY(Spending *) SpendingList;

/* Replaces their hours within the range. `cluster` is the operator's own. */
int spendings_read(const SpendingList *list, HourRange range, Ledger *ledger, const char *cluster, int64_t now,
                   Error *error);
