/* The resources that a method bills now, with the dimensions that an hour would give them. */
#pragma once

#include "billing/attribute/listings.h"
#include "health/doctor/inventory.h"
#include "health/probes/metrics.h"
#include "ledger/format/usage.h"

/* The zero value is empty. */
typedef struct {
    Usage usage; /* without quantities or price labels. Where idle cost is billed, all capacity counts as idle too */
    Map resources;
} Census;

/* For a priced reading that is not Missing. Returns why it could not be taken, or NULL. */
const char *census_take(const Inventory *inventory, ListingCache *listings, const Reading *reading, const Price *price,
                        Census *census);
/* NULL if there is none. */
const Resource *census_find(const Census *census, const char *namespace, const char *name);
void census_done(Census *census);

/* The project and namespace of a row of usage. Its dimensions are NULL. */
Account census_account(const Inventory *inventory, const Reading *reading, const Pairs *row);
/* For what kube-state-metrics has said in the last minutes. */
ListingLoan census_loan(ListingCache *listings, const Probe *probe, const Cluster *cluster);
