/* The ledger together with what is to be written into it: the view that every step of billing works with. */
#pragma once

#include "billing/plan/plan.h"
#include "ledger/billers.h"
#include "ledger/hours.h"
#include "runtime/settings.h"

/* Statuses list this many hours, and those are retried without backoff. */
enum { LISTED_HOURS = 24 };

typedef struct {
    Ledger *ledger;
    const Plan *plan;
    const Settings *settings;
    int64_t now;
    Aliases aliases;
    Arena arena; /* of the aliases */
} Billing;

/* The start of the oldest hour that a status lists. */
int64_t listed_from(int64_t now);
/* Within a transaction. */
void billing_read_aliases(Billing *billing);
/* Closes the ledger too. */
void billing_done(Billing *billing);
/* Is the hour of this cluster, under its present name or a former one? */
bool billing_same_cluster(const Billing *billing, const char *cluster, const Hour *hour);

/* One method on one cluster, and the numbers of its stored recipe and latest terms. */
typedef struct {
    const CostModel *model;
    const Cluster *cluster;
    const PricedMethod *priced;
    const Price *price;
    int64_t recipe, terms;
} Stream;

/* Is the hour this stream's? Its key, a former key or its names may say so: no rename bills an hour again. */
bool stream_has(const Stream *stream, const Billing *billing, const Hour *hour);
/* Gives the hour the stream's names and recipe, and the terms of `price`. */
void stream_assign(Stream *stream, const Billing *billing, const Price *price, Hour *hour);
