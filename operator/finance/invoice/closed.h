/* What a series' closed months leave to its open ones: what was invoiced, and what has changed since. It is kept
 * between passes, and only what the ledger has news of is read again. */
#pragma once

#include "finance/invoice/series.h"
#include "finance/rating/carry.h"

/* The zero value is empty. It must not move. After a failure it is only fit to be done. */
typedef struct {
    History history;
    Changes changes;

    YearMonth through; /* the last month in the history */

    /* Private. */
    LedgerNews news;
    Map months;
    History foreign;
    Map foreign_periods;
} ClosedMonths;

/* In transactions of its own. `biller` is this operator, and `periods` are all that the ledger has. */
int closed_months_update(ClosedMonths *closed, Ledger *ledger, const char *biller, const char *model,
                         const Series *series, const Periods *periods, LedgerNews news, Error *error);
void closed_months_done(ClosedMonths *closed);

/* Within a transaction, which a failure fails. */
void history_read_period(History *history, Ledger *ledger, const Period *period);
