#include "ledger/schema.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

const char *const SCHEMA_TABLES[] = {"meters",    "models",           "starts",      "aliases",   "namespace_spans",
                                     "omissions", "enforcements",     "final_bills", "documents", "corrections",
                                     "hours",     "revisions",        "accounts",    "names",     "subtotals",
                                     "lines",     "line_blocks",      "bill_months", "changes",   "periods",
                                     "invoices",  "invoiced_results", NULL};

/* docs/storage.md describes every table and column. */
static const char *const VERSION_1[] = {
    "CREATE TABLE ledger (version INTEGER NOT NULL)",
    "INSERT INTO ledger VALUES (0)",
    "CREATE TABLE meters (name TEXT PRIMARY KEY, cluster_uid TEXT NOT NULL, id TEXT NOT NULL,"
    " sequence INTEGER NOT NULL, forgiven TEXT NOT NULL)",
    "CREATE TABLE models (meter TEXT, name TEXT, uid TEXT NOT NULL, first_seen INTEGER NOT NULL,"
    " opened_through INTEGER NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (meter, name))",
    "CREATE TABLE starts (meter TEXT, model TEXT, cluster TEXT, item TEXT, method TEXT, identity TEXT NOT NULL,"
    " since INTEGER NOT NULL, not_before INTEGER NOT NULL, through INTEGER NOT NULL,"
    " PRIMARY KEY (meter, model, cluster, item, method))",
    "CREATE TABLE aliases (meter TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, former TEXT NOT NULL,"
    " end_hour INTEGER NOT NULL)",

    "CREATE TABLE namespaces (meter TEXT, name TEXT, project TEXT NOT NULL, PRIMARY KEY (meter, name))",
    "CREATE TABLE documents (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, body TEXT NOT NULL)",

    "CREATE TABLE corrections (id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, model TEXT NOT NULL, name TEXT NOT NULL,"
    " first_hour INTEGER NOT NULL, end_hour INTEGER NOT NULL, scope TEXT NOT NULL, reason TEXT NOT NULL,"
    " note TEXT NOT NULL, failure TEXT NOT NULL)",
    "CREATE TABLE hours (start INTEGER, cluster TEXT, item_key TEXT, meter TEXT NOT NULL, model TEXT NOT NULL,"
    " item TEXT NOT NULL, method TEXT NOT NULL, terms INTEGER NOT NULL, recipe INTEGER NOT NULL, phase TEXT NOT NULL,"
    " message TEXT NOT NULL, revision INTEGER NOT NULL, correction INTEGER NOT NULL, remeasure INTEGER NOT NULL,"
    " first_try INTEGER NOT NULL, tries INTEGER NOT NULL, next_try INTEGER NOT NULL, version INTEGER NOT NULL,"
    " PRIMARY KEY (start, cluster, item_key)) WITHOUT ROWID",
    "CREATE INDEX hours_unfinished ON hours (next_try) WHERE next_try > 0",
    "CREATE TABLE revisions (id INTEGER PRIMARY KEY, start INTEGER NOT NULL, cluster TEXT NOT NULL,"
    " item_key TEXT NOT NULL, number INTEGER NOT NULL, created INTEGER NOT NULL, reason TEXT NOT NULL,"
    " correction INTEGER NOT NULL, terms INTEGER NOT NULL, recipe INTEGER NOT NULL, phase TEXT NOT NULL,"
    " steps TEXT NOT NULL, checked INTEGER NOT NULL, unlabelled INTEGER NOT NULL, note TEXT NOT NULL,"
    " currency TEXT NOT NULL, resources INTEGER NOT NULL, quantity TEXT NOT NULL, amount TEXT NOT NULL,"
    " delta TEXT NOT NULL, digest TEXT NOT NULL, UNIQUE (start, cluster, item_key, number))",
    "CREATE INDEX revisions_corrected ON revisions (correction) WHERE correction > 0",
    "CREATE TABLE accounts (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, project TEXT NOT NULL,"
    " namespace TEXT NOT NULL, labels TEXT NOT NULL)",
    "CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    "CREATE TABLE subtotals (revision INTEGER, account INTEGER, override INTEGER NOT NULL, price TEXT NOT NULL,"
    " resources INTEGER NOT NULL, quantity TEXT NOT NULL, amount TEXT NOT NULL, PRIMARY KEY (revision, account))"
    " WITHOUT ROWID",
    "CREATE TABLE lines (revision INTEGER, account INTEGER, name INTEGER, points INTEGER NOT NULL, total TEXT NOT NULL,"
    " quantity TEXT NOT NULL, amount TEXT NOT NULL, PRIMARY KEY (revision, account, name)) WITHOUT ROWID",
    NULL,
};

#define SPANS_OF_VERSION_1 "SELECT meter, name, 1, 0, 0, '', 0, '', project, '' FROM namespaces"

static const char *const VERSION_2[] = {
    "ALTER TABLE hours ADD COLUMN heir TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE hours ADD COLUMN lines_dropped INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX hours_inherited ON hours (heir) WHERE heir <> ''",
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, first_hour INTEGER NOT NULL, end_hour INTEGER NOT NULL,"
    " mark INTEGER NOT NULL)",
    "ALTER TABLE revisions ADD COLUMN digest_version INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE revisions ADD COLUMN missing TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE revisions ADD COLUMN undescribed INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE accounts RENAME TO accounts_of_version_1",
    "CREATE TABLE accounts (id INTEGER PRIMARY KEY, project TEXT NOT NULL, namespace TEXT NOT NULL,"
    " labels TEXT NOT NULL, dimensions TEXT NOT NULL, bundled INTEGER NOT NULL, bundle BLOB NOT NULL)",
    "INSERT INTO accounts SELECT id, project, namespace, labels, '', 0, '' FROM accounts_of_version_1",
    "DROP TABLE accounts_of_version_1",
    "ALTER TABLE subtotals ADD COLUMN used TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE subtotals ADD COLUMN held TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE subtotals ADD COLUMN wasted TEXT NOT NULL DEFAULT ''",
    "CREATE TABLE line_blocks (revision INTEGER, number INTEGER, first_account INTEGER NOT NULL,"
    " last_account INTEGER NOT NULL, lines INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (revision, number))",
    "CREATE TABLE namespace_spans (meter TEXT, name TEXT, number INTEGER, since INTEGER NOT NULL,"
    " ended INTEGER NOT NULL, uid TEXT NOT NULL, carried INTEGER NOT NULL, project_label TEXT NOT NULL,"
    " project TEXT NOT NULL, labels TEXT NOT NULL, PRIMARY KEY (meter, name, number))",
    "INSERT INTO namespace_spans " SPANS_OF_VERSION_1,
    "DROP TABLE namespaces",
    "CREATE TABLE omissions (meter TEXT NOT NULL, model TEXT NOT NULL, cluster TEXT NOT NULL, item TEXT NOT NULL,"
    " method TEXT NOT NULL, since INTEGER NOT NULL, currency TEXT NOT NULL, time_zone TEXT NOT NULL,"
    " message TEXT NOT NULL)",
    "ALTER TABLE meters ADD COLUMN commits INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE enforcements (cluster TEXT PRIMARY KEY, end_hour INTEGER NOT NULL)",
    "CREATE TABLE final_bills (meter TEXT, month TEXT, bill TEXT, revision INTEGER NOT NULL,"
    " digest TEXT NOT NULL, PRIMARY KEY (meter, month, bill))",
    "CREATE TABLE bill_months (meter TEXT, month TEXT, body TEXT NOT NULL, PRIMARY KEY (meter, month))",
    "CREATE TABLE periods (series TEXT, month TEXT, model TEXT NOT NULL, meter TEXT NOT NULL, currency TEXT NOT NULL,"
    " time_zone TEXT NOT NULL, first_draft INTEGER NOT NULL, closed INTEGER NOT NULL, sequence INTEGER NOT NULL,"
    " last_revision INTEGER NOT NULL, last_number INTEGER NOT NULL, fingerprint TEXT NOT NULL, deal TEXT NOT NULL,"
    " PRIMARY KEY (series, month))",
    "CREATE TABLE invoices (series TEXT, month TEXT, payer TEXT, number INTEGER NOT NULL, digest TEXT NOT NULL,"
    " body TEXT NOT NULL, PRIMARY KEY (series, month, payer))",
    "CREATE UNIQUE INDEX invoice_numbers ON invoices (series, number) WHERE number > 0",
    "CREATE TABLE invoiced_results (start INTEGER, cluster TEXT, item_key TEXT, revision INTEGER NOT NULL,"
    " item TEXT NOT NULL, method TEXT NOT NULL, unit TEXT NOT NULL, series TEXT NOT NULL, month TEXT NOT NULL,"
    " PRIMARY KEY (start, cluster, item_key))",
    NULL,
};

/* Entry N leads from version N to N + 1. A released entry is never edited. */
static const char *const *const MIGRATIONS[] = {VERSION_1, VERSION_2};

#define NO_TEXT "CAST('' AS VARCHAR)"
#define WITH_MORE(table, columns) table " AS NOT MATERIALIZED (SELECT *, " columns " FROM main." table "), "
#define WITH_NO_ROWS(table, values) table " AS (SELECT " values " WHERE FALSE), "

/* A reader may not migrate, and a backup may never be written again. So for each older version there is a WITH clause
 * that gives the tables as the migrations would leave them. */
// clang-format off
static const char *const PRELUDES[COUNT_OF(MIGRATIONS)] = {
    [1] = "WITH "
        WITH_MORE("meters", "0 AS commits")
        WITH_MORE("hours", NO_TEXT " AS heir, 0 AS lines_dropped")
        WITH_MORE("revisions", "1 AS digest_version, " NO_TEXT " AS missing, 0 AS undescribed")
        "accounts AS NOT MATERIALIZED (SELECT id, project, namespace, labels, " NO_TEXT " AS dimensions,"
        " 0 AS bundled, " NO_TEXT " AS bundle FROM main.accounts), "
        WITH_MORE("subtotals", NO_TEXT " AS used, " NO_TEXT " AS held, " NO_TEXT " AS wasted")
        WITH_NO_ROWS("line_blocks (revision, number, first_account, last_account, lines, body)", "0, 0, 0, 0, 0, ''")
        WITH_NO_ROWS("changes (id, first_hour, end_hour, mark)", "0, 0, 0, 0")
        WITH_NO_ROWS("bill_months (meter, month, body)", "'', '', ''")
        WITH_NO_ROWS("omissions (meter, model, cluster, item, method, since, currency, time_zone, message)",
                     "'', '', '', '', '', 0, '', '', ''")
        WITH_NO_ROWS("enforcements (cluster, end_hour)", "'', 0")
        WITH_NO_ROWS("final_bills (meter, month, bill, revision, digest)", "'', '', '', 0, ''")
        WITH_NO_ROWS("periods (series, month, model, meter, currency, time_zone, first_draft, closed, sequence,"
                     " last_revision, last_number, fingerprint, deal)", "'', '', '', '', '', '', 0, 0, 0, 0, 0, '', ''")
        WITH_NO_ROWS("invoices (series, month, payer, number, digest, body)", "'', '', '', 0, '', ''")
        WITH_NO_ROWS("invoiced_results (start, cluster, item_key, revision, item, method, unit, series, month)",
                     "0, '', '', 0, '', '', '', '', ''")
        "namespace_spans (meter, name, number, since, ended, uid, carried, project_label, project, labels)"
        " AS (" SPANS_OF_VERSION_1 ")",
};
// clang-format on

static void add_in_dialect(const Driver *driver, const char *statement, Buffer *sql)
{
    while (*statement) {
        const Pair *found = NULL;
        ARRAY_FOREACH (spelling, &driver->spellings)
            if (text_after(statement, spelling->name))
                found = spelling;
        buffer_append(sql, found ? found->value : statement, found ? strlen(found->value) : 1);
        statement += found ? strlen(found->name) : 1;
    }
}

static void migrate(Database *database, int64_t version)
{
    for (; version < (int64_t)COUNT_OF(MIGRATIONS); version++) {
        for (const char *const *statement = MIGRATIONS[version]; *statement; statement++) {
            AUTO(buffer_done) Buffer sql = {0};
            add_in_dialect(database->driver, *statement, &sql);
            database_execute(database, sql.data, NULL);
        }
    }
    database_execute(database, "UPDATE ledger SET version = ?", ARGUMENTS(INTEGER(version)));
}

void schema_prepare(Database *database, DatabaseAccess access)
{
    const int64_t latest = COUNT_OF(MIGRATIONS);
    bool exists = database_integer(database, database->driver->table_exists, ARGUMENTS(TEXT("ledger")));
    int64_t version = exists ? database_integer(database, "SELECT version FROM ledger", NULL) : 0;
    if (version == latest)
        return;

    Error error = {0};
    if (version > latest || version < 0)
        error_fill(&error, ERROR_INVALID,
                   "its schema is version %" PRId64 ", newer than the %" PRId64
                   " that this release knows: upgrade slark-operator",
                   version, latest);
    else if (access == DATABASE_WRITE)
        migrate(database, version);
    else if (version)
        add_in_dialect(database->driver, PRELUDES[version], &database->prelude);
    else
        error_fill(&error, ERROR_INVALID, "it is not a ledger, or no operator has used it yet");
    if (error.kind)
        database_fail(database, &error);
}
