/* One open month: its usage, which follows the ledger from pass to pass, and storing its invoices. */
#pragma once

#include "billing/plan/plan.h"
#include "finance/invoice/harvest.h"
#include "finance/rating/invoice.h"
#include "finance/rating/usage.h"

/* The zero value is empty. It must not move. After a failure it is only fit to be done. */
typedef struct {
    Deal deal;
    Harvest harvest;
    MonthUsage usage;
    Digest stored; /* of the drafts that it last put into the ledger */
} Draft;

/* `order` is for the harvest, and needs no deal. */
int draft_update(Draft *draft, Ledger *ledger, const char *deal, YearMonth month, HarvestOrder order, Error *error);
void draft_done(Draft *draft);

/* Where invoices are written. The connection is opened on first use. */
typedef struct {
    const char *location;
    const Plan *plan;
    Ledger *ledger;
} Desk;

/* Stores the month's drafts, unless they are as it last stored them. If the period is closed it issues them instead, in
 * the same transaction, with the numbers after its `last_number`. */
int draft_store(Draft *draft, Desk *desk, Period period, const Invoices *invoices, const char *message, Error *error);
int desk_drop(Desk *desk, const Period *period, Error *error);
void desk_done(Desk *desk);
