/* The Bills of one month, from the ledger. Together they hold every charge of the operator's own cluster, each once. */
#pragma once

#include "base/map.h"
#include "billing/plan/plan.h"
#include "finance/bill/bill.h"
#include "ledger/ledger.h"
#include "runtime/settings.h"

typedef struct {
    Ledger *ledger;
    const Settings *settings;
    const Plan *plan;
    const Map *namespaces; /* those that can take a Bill */
    int64_t now;
} BillSources;

/* Start with {.sources = sources, .first_day = first_day}. */
typedef struct {
    const BillSources *sources;
    Date first_day;
    Digest fingerprint; /* of all that the Bills follow from, but for the namespaces; "" if there are none */
    Map bills;          /* "NAMESPACE/NAME" to Bill */
    Map homes, orphans; /* the charges' namespaces: those that can take a Bill, and those that cannot */

    /* Private. */
    Arena arena;
    Map headings;
    int64_t first_corrected, last_corrected;
} Month;

/* Reads only the month's hours, which is quick, and sets the fingerprint. */
int month_survey(Month *month, Error *error);
/* After the survey: reads the subtotals, and fills `bills`, `homes` and `orphans`. */
int month_sum(Month *month, Error *error);
void month_done(Month *month);
