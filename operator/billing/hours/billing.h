/* What every step of billing works with: the ledger, the plan that is to be carried out in it, and the time. */
#pragma once

#include "billing/hours/stream.h"
#include "runtime/settings.h"

typedef struct {
    Ledger *ledger;
    const Plan *plan;
    const Settings *settings;
    int64_t now;
    Aliases aliases;
    Arena arena; /* of the aliases */
} Billing;

/* Closes the ledger too. */
void billing_done(Billing *billing);

/* The rest runs within a transaction. */
void billing_read_aliases(Billing *billing);
/* Stores the new name of a cluster or key. What has been corrected under the former one stays corrected. */
void billing_rename(Billing *billing, Alias rename);

/* Gives the assignment's hour its names, recipe and terms, and stores the last two if they are new. */
void billing_assign(const Billing *billing, Assignment *assignment);
/* Assigns the hours, which must be new, and stores them. */
void billing_add_hours(const Billing *billing, const Assignments *assignments);
