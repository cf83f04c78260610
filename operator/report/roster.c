#include "report/roster.h"

#include <string.h>

#include "report/scan.h"

typedef struct {
    Roster *roster;
    int64_t now, known_revision;
} HourCount;

static int on_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    const HourCount *count = context;
    Roster *roster = count->roster;
    const Hour *hour = fact->hour;
    const int64_t start = hour->id.start;
    roster->has_foreign_hours |= fact->foreign;
    if (fact->foreign && hour->phase != PHASE_BILLED && start + HOUR <= count->now &&
        (!roster->first_foreign_gap || start < roster->first_foreign_gap))
        roster->first_foreign_gap = start;
    if (hour->result.id <= count->known_revision || (!fact->foreign && roster->only_foreign))
        return 0;
    RevisionIds *unread = fact->foreign ? &roster->unread_foreign : &roster->unread_own;
    *ARRAY_PUSH(unread) = hour->result.id;
    if (!fact->foreign && (!roster->own_hours.count || roster->own_hours.items[roster->own_hours.count - 1] != start))
        *ARRAY_PUSH(&roster->own_hours) = start;
    return 0;
}

int roster_take_hours(Roster *roster, Ledger *ledger, const ReportQuery *query, int64_t now, Error *error)
{
    HourCount count = {roster, now, roster->last_revision};
    ledger_begin(ledger, LEDGER_READ);
    roster->last_revision = ledger_last_revision(ledger);
    if (ledger_end(ledger, error) < 0)
        return -1;
    if (roster->begun && roster->last_revision == count.known_revision)
        return 0;
    roster->begun = true;

    ReportQuery wide = *query;
    wide.scope = (Scope){roster->cluster, .rights = &(Map){0}};
    /* FOCUS gives a closed month with the results, and under the names, that it was invoiced with. */
    wide.revisions |= query->focus;
    wide.where.count = query->focus ? 0 : query->where.count;
    AUTO(incomplete_done) Incomplete incomplete = {0};
    const Scan scan = {
        &wide, now, .on_hour = on_hour, .on_omitted = on_hour, .context = &count, .incomplete = &incomplete};
    return report_scan(ledger, &scan, error) < 0 ? -1 : 1;
}

typedef struct {
    Roster *roster;
    const ReportQuery *query;
    ParsedAccounts *parsed;
    bool own, foreign;
} AccountCount;

/* Accounts that differ only in their price labels are one here. */
static void on_account(void *context, const StoredAccount *stored)
{
    const AccountCount *count = context;
    const Account *account = &stored->account;
    Fact fact = {.subtotal = &(Subtotal){.account = *account}, .parsed = count->parsed};
    bool passes = fact_passes(&fact, count->query, COLUMN_PROJECT, COLUMN_NAMESPACE) &&
                  fact_passes(&fact, count->query, COLUMN_LABEL, COLUMN_DIMENSION);
    if (!passes)
        return;
    AUTO(buffer_done) Buffer key = {0};
    buffer_printf(&key, "%zu %zu %s%s%s", strlen(account->project), strlen(account->namespace), account->project,
                  account->namespace, account->dimensions);
    Arena *arena = &count->roster->arena;
    MapEntry *entry = map_entry(&count->roster->accounts, key.data);
    Charged *charged = entry->value;
    if (!charged) {
        charged = entry->value = arena_alloc(arena, 1, sizeof *charged);
        charged->account.project = arena_strdup(arena, account->project);
        charged->account.namespace = arena_strdup(arena, account->namespace);
        charged->dimensions = pairs_copy(fact_dimensions(&fact), arena);
    }
    charged->own |= count->own;
    charged->foreign |= count->foreign;
}

int roster_take_accounts(Roster *roster, Ledger *ledger, const ReportQuery *query, Error *error)
{
    AUTO(parsed_accounts_done) ParsedAccounts parsed = {0};
    ledger_begin(ledger, LEDGER_READ);
    ledger_visit_accounts(ledger, &roster->unread_own, on_account,
                          &(AccountCount){roster, query, &parsed, .own = true});
    ledger_visit_accounts(ledger, &roster->unread_foreign, on_account,
                          &(AccountCount){roster, query, &parsed, .foreign = true});
    roster->unread_own.count = roster->unread_foreign.count = 0;
    return ledger_end(ledger, error);
}

int roster_take_all(Roster *roster, Ledger *ledger, Error *error)
{
    AUTO(parsed_accounts_done) ParsedAccounts parsed = {0};
    ledger_begin(ledger, LEDGER_READ);
    const ReportQuery everything = {0};
    ledger_visit_accounts(ledger, NULL, on_account, &(AccountCount){roster, &everything, .parsed = &parsed});
    return ledger_end(ledger, error);
}

void roster_done(Roster *roster)
{
    array_done(&roster->own_hours);
    array_done(&roster->unread_own);
    array_done(&roster->unread_foreign);
    map_done(&roster->accounts);
    arena_done(&roster->arena);
}
