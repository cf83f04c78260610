/* What the charges of a cover come to in each hour, and one walk of the ledger for any number of covers. */
#pragma once

#include "finance/budget/cover.h"
#include "finance/budget/standing.h"
#include "report/fact.h"

typedef struct {
    Cover cover;
    SpentHours hours;

    /* Private to this folder. */
    bool read, wanted;
    bool selected; /* by the hour that is being read */
} Spending;

typedef ARRAY(Spending *) SpendingList;

/* What the fact's hour adds to what is known of its time. Unless it `counts`, its charges are left out. */
uint8_t spent_flags(const Fact *fact, bool counts);
/* Replaces their hours within the range. `cluster` is the operator's own. */
int spendings_read(const SpendingList *list, HourRange range, Ledger *ledger, const char *cluster, int64_t now,
                   Error *error);
