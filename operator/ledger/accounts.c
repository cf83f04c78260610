#include "ledger/accounts.h"

#include "ledger/private.h"

int account_row_read(AccountRow *row, Rows *rows, Error *error)
{
    const int64_t id = rows_integer(rows), bundled = rows_integer(rows);
    if (!id)
        return 0;
    row->id = id;
    row->account.project = rows_text(rows);
    row->account.namespace = rows_text(rows);
    row->account.labels = rows_text(rows);
    row->account.dimensions = rows_text(rows);
    row->bundle.accounts.count = 0;
    if (!bundled)
        return 0;
    const Value frame = rows_value(rows);
    return bundle_open(&row->bundle, frame.text, (size_t)frame.integer, bundled, error);
}

bool account_row_find(const AccountRow *row, int64_t id, StoredAccount *stored)
{
    const int64_t place = id - row->id;
    if (place >= 0 && place < (int64_t)row->bundle.accounts.count) {
        const BundledAccount *bundled = &row->bundle.accounts.items[place];
        *stored = (StoredAccount){id, row->id, bundled->copies, bundled->account};
        return true;
    }
    *stored = (StoredAccount){id, id, .account = row->account};
    return place == 0;
}

void account_row_done(AccountRow *row)
{
    bundle_done(&row->bundle);
}

void accounts_visit(Ledger *ledger, const char *sql, const Value *arguments, AccountVisit *visit, void *context)
{
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    AUTO(account_row_done) AccountRow row = {0};
    while (rows_next(&rows)) {
        Error error;
        if (account_row_read(&row, &rows, &error) < 0) {
            ledger_abort(ledger, &error);
            return;
        }
        StoredAccount stored;
        for (int64_t id = row.id; account_row_find(&row, id, &stored); id++)
            visit(context, &stored);
    }
}

void ledger_visit_accounts(Ledger *ledger, const RevisionIds *revisions, AccountVisit *visit, void *context)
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

int64_t ledger_count_accounts(Ledger *ledger)
{
    return database_integer(&ledger->database, "SELECT id + bundled FROM accounts ORDER BY id DESC LIMIT 1", NULL);
}
