/* Prices stored usage again, as a correction over the whole range would, and writes nothing. It holds one hour's usage
 * at a time. */
#pragma once

#include "report/fact.h"
#include "report/preview/comparison.h"
#include "report/preview/proposal.h"

/* Is told of each charge on each side, in order of time, within the ledger's transaction. */
typedef struct {
    int (*add)(void *context, Side side, const char *model, const Fact *fact, Totals totals, Error *error);
    void *context;
} PreviewObserver;

/* Takes the range and conditions from the query; they select charges as these were billed. With no models, every charge
 * is the same on both sides, and only the observer hears of it. */
int preview_compare(Ledger *ledger, const Proposal *proposal, const ReportQuery *query, int64_t now,
                    PreviewObserver observer, Comparison *comparison, Error *error);
