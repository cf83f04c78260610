#include "ledger/accounts.h"

#include "ledger/private.h"

void accounts_visit(Ledger *ledger, const char *sql, const Value *arguments,
                    void (*visit)(void *context, int64_t id, const Account *account), void *context)
{
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    while (rows_next(&rows)) {
        int64_t id = rows_integer(&rows);
        Account account = {.project = rows_text(&rows)};
        account.namespace = rows_text(&rows);
        account.labels = rows_text(&rows);
        account.dimensions = rows_text(&rows);
        visit(context, id, &account);
    }
}

void ledger_visit_accounts(Ledger *ledger, const RevisionIds *revisions,
                           void (*visit)(void *context, int64_t id, const Account *account), void *context)
{
    if (!revisions)
        accounts_visit(ledger, SELECT_ACCOUNTS, NULL, visit, context);
    for (size_t next = 0; revisions && next < revisions->count;) {
        AUTO(buffer_done) Buffer sql = {0};
        AUTO(array_done) ARRAY(Value) arguments = {0};
        buffer_add(&sql, SELECT_ACCOUNTS " WHERE id IN (SELECT account FROM subtotals WHERE revision IN ");
        for (; next < revisions->count && arguments.count < BATCH_VALUES; next++) {
            buffer_add(&sql, arguments.count ? ",?" : "(?");
            *ARRAY_PUSH(&arguments) = INTEGER(revisions->items[next]);
        }
        ARRAY_PUSH(&arguments);
        buffer_add(&sql, "))");
        accounts_visit(ledger, sql.data, arguments.items, visit, context);
    }
}

int64_t ledger_last_revision(Ledger *ledger)
{
    return database_integer(&ledger->database, "SELECT MAX(id) FROM revisions", NULL);
}

int64_t ledger_last_account(Ledger *ledger)
{
    return database_integer(&ledger->database, "SELECT MAX(id) FROM accounts", NULL);
}
