/* The part of `preview` that is about invoices: each payer's total under the terms that its month has in the ledger,
 * and under those of some files. Corrections that are carried from other months are in neither. */
#pragma once

#include "ledger/invoices.h"
#include "report/preview/preview.h"

typedef ARRAY(const cJSON *) ContractObjects;

/* Start with the first three members. */
typedef struct {
    Ledger *ledger;
    const Proposal *proposal;
    const ContractObjects *contracts; /* each takes the place of the month's Contract of its name */

    Arena arena;
    Periods periods;
    bool has_periods;
    Map months; /* by model and month, in order of time */
    Map warnings;
    Buffer key;
    Error failure; /* the files' own, which the ledger must not be blamed for */
} Rehearsal;

PreviewObserver rehearsal_observer(Rehearsal *rehearsal);
/* Once it has been told of every charge. Warnings go to `charges`. */
int rehearsal_finish(Rehearsal *rehearsal, const ReportQuery *query, Comparison *charges, Comparison *invoices,
                     Error *error);
void rehearsal_done(Rehearsal *rehearsal);
