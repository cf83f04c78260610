/* Reads a model's month from the ledger: which results it has, and then their charges. */
#pragma once

#include "base/crypto.h"
#include "finance/invoice/closing.h"
#include "finance/rating/usage.h"
#include "ledger/invoices.h"

typedef struct {
    Arena arena;
    InvoicedResults results; /* those that its series has invoiced, and none that another has */
    Digest fingerprint;      /* of them */
    int64_t incomplete_hours;
    Stragglers unmeasured, corrected, retried;
    const char *foreign_currency; /* of an hour that is left out for it, or NULL */
    const char *causes;           /* the reasons of the results after `known_revision` */
} Harvest;

typedef struct {
    const char *model, *series;
    const Deal *deal;
    int64_t known_revision, now;
    const Strings *billers; /* optional: no other operator's hours are waited for, as it may have been retired */
} HarvestOrder;

/* In transactions of its own. Call harvest_done() whether or not it succeeds. */
int harvest_month(Ledger *ledger, const HarvestOrder *order, Harvest *harvest, Error *error);
void harvest_done(Harvest *harvest);

/* These run within a transaction, which a failure fails. */

/* Reads all the results of one hour. */
void usage_read_hour(Ledger *ledger, MonthUsage *usage, const InvoicedResult *results, size_t count,
                     Direction direction);
/* Turns the usage of the results `before` into that of `after`, reading only the hours in which they differ. */
void usage_follow(Ledger *ledger, MonthUsage *usage, const InvoicedResults *before, const InvoicedResults *after);
/* The stored deal. Call deal_done(). */
void period_read_deal(Ledger *ledger, const Period *period, Deal *deal);
