/* Finds which of the ledger's results a model's month has, and which of its hours are still to be waited for. */
#pragma once

#include "base/crypto.h"
#include "finance/invoice/closing.h"
#include "finance/rating/deal.h"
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
