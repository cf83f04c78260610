/* Folds one month's facts into its Bills. Together they hold every charge that they are given, each once. Pure. */
#pragma once

#include "base/crypto.h"
#include "base/map.h"
#include "billing/attribute/history.h"
#include "billing/plan/plan.h"
#include "finance/bill/bill.h"
#include "report/fact.h"

/* Start with the first five members. */
typedef struct {
    Date first_day;
    const Plan *plan;
    const Map *residents;      /* the namespaces that can take a Bill */
    const char *own_namespace; /* the operator's, which takes the charges of all others */
    int64_t now;

    /* From the survey. */
    Digest fingerprint; /* of all that the Bills follow from, but for the namespaces; "" if there are none */
    int64_t first_corrected, last_corrected; /* the hours that corrections may have changed lie between these; or 0 */

    NamespaceHistories histories; /* of the residents; to be set before any subtotal is added */

    int64_t last_revision; /* the highest among the results that it has read */
    uint64_t results;      /* a sum that tells which those were, and under which names */

    Map bills;   /* "NAMESPACE/NAME" to Bill */
    Map charged; /* the Resident of each namespace that has charges, which may be NOBODY */

    /* Private. */
    Arena arena;
    Buffer text;
    Map headings;
    Map before, after; /* what two successive revisions of an hour put on each Bill */
} Month;

/* First, each hour of the month in order of time, and then each that lacks a method. */
void month_survey_hour(Month *month, const Fact *fact);
void month_survey_omitted(Month *month, const Fact *fact);
/* Optionally then the sums of an earlier reading. False, with nothing taken, if its Bills would now have other names.
 */
bool month_take_over(Month *month, const Month *earlier);
/* Then each subtotal of their present results. */
int month_add_subtotal(Month *month, const Fact *fact, Error *error);
/* Last, each revision of the corrected hours, oldest first: its subtotals, and then its end. */
int month_add_to_revision(Month *month, const Fact *fact, Error *error);
void month_end_revision(Month *month, const Fact *fact);

/* Forgets all but the survey. */
void month_forget_charges(Month *month);
void month_done(Month *month);
