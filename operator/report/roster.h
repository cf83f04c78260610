/* Which accounts a query would read, found without reading their charges. */
#pragma once

#include "ledger/accounts.h"
#include "report/query.h"

typedef struct {
    Account account; /* its project and namespace */
    Pairs dimensions;
    bool own, foreign; /* it has charges on the roster's cluster; on another */
} Charged;

/* Start with {.cluster = the operator's own}, and .only_foreign if that one is of no interest. */
typedef struct {
    const char *cluster;
    bool only_foreign;

    ARRAY(int64_t) own_hours; /* the starts of those that have a result */
    bool has_foreign_hours;
    int64_t first_foreign_gap; /* the start of the first of those that is incomplete, or 0 */
    Map accounts;              /* of Charged */

    Arena arena;
    bool begun;
    int64_t last_revision;
    RevisionIds unread_own, unread_foreign;
} Roster;

/* Each has transactions of its own. */

/* Returns 1, or -1. Called again, it adds the results that have come since, and returns 0 if the ledger has none. */
int roster_take_hours(Roster *roster, Ledger *ledger, const ReportQuery *query, int64_t now, Error *error);
/* Adds the accounts of those hours that pass the query's conditions. */
int roster_take_accounts(Roster *roster, Ledger *ledger, const ReportQuery *query, Error *error);
/* In place of both: every account that was ever charged, neither `own` nor `foreign`. */
int roster_take_all(Roster *roster, Ledger *ledger, Error *error);
void roster_done(Roster *roster);
