#include "ledger/schema.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

const char *const SCHEMA_TABLES[] = {"meters",    "models",      "starts", "aliases",   "namespaces",
                                     "documents", "corrections", "hours",  "revisions", "accounts",
                                     "names",     "subtotals",   "lines",  NULL};

/* Times are seconds since the epoch, figures are decimal text, and a reference to nothing is 0. */
static const char *const VERSION_1[] = {
    "CREATE TABLE ledger (version INTEGER NOT NULL)",
    "INSERT INTO ledger VALUES (0)",

    /* An operator that bills into this ledger, by its --cluster-name. `sequence` counts the results that it has stored,
     * and statuses quote it with `id`: that is how a lost or stale ledger is noticed. */
    "CREATE TABLE meters (name TEXT PRIMARY KEY, cluster_uid TEXT NOT NULL, id TEXT NOT NULL,"
    " sequence INTEGER NOT NULL, forgiven TEXT NOT NULL)",

    /* How far a meter has opened a CostModel's hours, and since when it has known each cluster and price. */
    "CREATE TABLE models (meter TEXT, name TEXT, uid TEXT NOT NULL, first_seen INTEGER NOT NULL,"
    " opened_through INTEGER NOT NULL, fingerprint TEXT NOT NULL, PRIMARY KEY (meter, name))",
    "CREATE TABLE starts (meter TEXT, model TEXT, cluster TEXT, item TEXT, method TEXT, identity TEXT NOT NULL,"
    " since INTEGER NOT NULL, not_before INTEGER NOT NULL, through INTEGER NOT NULL,"
    " PRIMARY KEY (meter, model, cluster, item, method))",

    /* What a cluster or a method's key was called in the hours before `end_hour`. */
    "CREATE TABLE aliases (meter TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, former TEXT NOT NULL,"
    " end_hour INTEGER NOT NULL)",

    "CREATE TABLE namespaces (meter TEXT, name TEXT, project TEXT NOT NULL, PRIMARY KEY (meter, name))",

    /* Terms and recipes, as JSON. They never change, and hours share them. */
    "CREATE TABLE documents (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, body TEXT NOT NULL)",

    "CREATE TABLE corrections (id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, model TEXT NOT NULL, name TEXT NOT NULL,"
    " first_hour INTEGER NOT NULL, end_hour INTEGER NOT NULL, scope TEXT NOT NULL, reason TEXT NOT NULL,"
    " note TEXT NOT NULL, failure TEXT NOT NULL)",

    /* The unit of work. Its key is why no hour can be billed twice. `terms` and `recipe` are for its next result, and
     * `revision` is its present one. `next_try` is 0 once it is final. */
    "CREATE TABLE hours (start INTEGER, cluster TEXT, item_key TEXT, meter TEXT NOT NULL, model TEXT NOT NULL,"
    " item TEXT NOT NULL, method TEXT NOT NULL, terms INTEGER NOT NULL, recipe INTEGER NOT NULL, phase TEXT NOT NULL,"
    " message TEXT NOT NULL, revision INTEGER NOT NULL, correction INTEGER NOT NULL, remeasure INTEGER NOT NULL,"
    " first_try INTEGER NOT NULL, tries INTEGER NOT NULL, next_try INTEGER NOT NULL, version INTEGER NOT NULL,"
    " PRIMARY KEY (start, cluster, item_key)) WITHOUT ROWID",
    "CREATE INDEX hours_unfinished ON hours (next_try) WHERE next_try > 0",

    /* Every result that an hour has had. These rows, and the subtotals and lines below them, never change. */
    "CREATE TABLE revisions (id INTEGER PRIMARY KEY, start INTEGER NOT NULL, cluster TEXT NOT NULL,"
    " item_key TEXT NOT NULL, number INTEGER NOT NULL, created INTEGER NOT NULL, reason TEXT NOT NULL,"
    " correction INTEGER NOT NULL, terms INTEGER NOT NULL, recipe INTEGER NOT NULL, phase TEXT NOT NULL,"
    " steps TEXT NOT NULL, checked INTEGER NOT NULL, unlabelled INTEGER NOT NULL, note TEXT NOT NULL,"
    " currency TEXT NOT NULL, resources INTEGER NOT NULL, quantity TEXT NOT NULL, amount TEXT NOT NULL,"
    " delta TEXT NOT NULL, digest TEXT NOT NULL, UNIQUE (start, cluster, item_key, number))",
    "CREATE INDEX revisions_corrected ON revisions (correction) WHERE correction > 0",

    /* Text that repeats hour after hour is stored once. */
    "CREATE TABLE accounts (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, project TEXT NOT NULL,"
    " namespace TEXT NOT NULL, labels TEXT NOT NULL)",
    "CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",

    /* Every report that does not go down to names is answered from the subtotals. */
    "CREATE TABLE subtotals (revision INTEGER, account INTEGER, override INTEGER NOT NULL, price TEXT NOT NULL,"
    " resources INTEGER NOT NULL, quantity TEXT NOT NULL, amount TEXT NOT NULL, PRIMARY KEY (revision, account))"
    " WITHOUT ROWID",
    /* `points` and their `total` are the usage itself, from which a correction prices the line again. */
    "CREATE TABLE lines (revision INTEGER, account INTEGER, name INTEGER, points INTEGER NOT NULL, total TEXT NOT NULL,"
    " quantity TEXT NOT NULL, amount TEXT NOT NULL, PRIMARY KEY (revision, account, name)) WITHOUT ROWID",
    NULL,
};

/* Entry N leads from version N to N + 1. A released entry is never edited. */
static const char *const *const MIGRATIONS[] = {VERSION_1};

static void execute_in_dialect(Database *database, const char *statement)
{
    AUTO(buffer_done) Buffer sql = {0};
    while (*statement) {
        const Pair *found = NULL;
        ARRAY_FOREACH (spelling, &database->driver->spellings)
            if (text_after(statement, spelling->name))
                found = spelling;
        buffer_append(&sql, found ? found->value : statement, found ? strlen(found->value) : 1);
        statement += found ? strlen(found->name) : 1;
    }
    database_execute(database, sql.data, NULL);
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
    else if (access == DATABASE_READ)
        error_fill(&error, ERROR_INVALID, "%s",
                   exists ? "its schema is older: run the operator once to migrate it"
                          : "it is not a ledger, or no operator has used it yet");
    if (error.kind)
        database_fail(database, &error);
    for (; !database_failed(database) && version < latest; version++)
        for (const char *const *statement = MIGRATIONS[version]; *statement; statement++)
            execute_in_dialect(database, *statement);
    database_execute(database, "UPDATE ledger SET version = ?", ARGUMENTS(INTEGER(latest)));
}
