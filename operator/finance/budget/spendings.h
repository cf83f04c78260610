/* The Spending of every Budget, which is read from the ledger once and then only where that changes. */
#pragma once

#include "base/crypto.h"
#include "finance/budget/spending.h"

/* The zero value is empty. */
typedef struct {
    Map by_cover;
    ChangeCursor cursor;
    Digest omissions;
    int64_t read_at;
} Spendings;

/* Takes the cover. Budgets that cover the same share one. Its hours hold after the next spendings_update(). */
const Spending *spendings_want(Spendings *spendings, Cover *cover);
/* Forgets those that were not wanted since the last call. `cluster` is the operator's own. After a failure they are
 * only fit to be done. */
int spendings_update(Spendings *spendings, Ledger *ledger, const char *cluster, int64_t now, Error *error);
/* Is the ledger as the last update found it? False if that cannot be told. */
bool spendings_are_current(const Spendings *spendings, Ledger *ledger);
void spendings_done(Spendings *spendings);
