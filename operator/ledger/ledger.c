#include "ledger/ledger.h"

#include <inttypes.h>
#include <string.h>

#include "base/crypto.h"
#include "base/invariant.h"
#include "base/text.h"
#include "ledger/private.h"
#include "ledger/schema.h"

static DatabaseAccess database_access(LedgerAccess access)
{
    return access == LEDGER_WRITE ? DATABASE_WRITE : DATABASE_READ;
}

Ledger *ledger_open(const char *location, LedgerAccess access, Error *error)
{
    AUTO(ledger_closep) Ledger *ledger = xcalloc(1, sizeof *ledger);
    Database *database = &ledger->database;
    bool postgresql = text_after(location, "postgresql://") || text_after(location, "postgres://");
    database->driver = postgresql ? &POSTGRESQL_DRIVER : &SQLITE_DRIVER;
    if (database->driver->describe(location, &ledger->name, error) < 0)
        return NULL;
    database->connection = database->driver->open(location, database_access(access), error);
    if (!database->connection) {
        error_prefix(error, "ledger %s", ledger->name.data);
        return NULL;
    }
    ledger_begin(ledger, access);
    schema_prepare(database, database_access(access));
    return ledger_end(ledger, error) < 0 ? NULL : TAKE(ledger);
}

static void forget_documents(Ledger *ledger)
{
    map_done_values(&ledger->documents);
    map_done_values(&ledger->document_ids);
}

void ledger_closep(Ledger **pointer)
{
    Ledger *ledger = TAKE(*pointer);
    if (!ledger)
        return;
    if (ledger->database.connection)
        ledger->database.driver->close(ledger->database.connection);
    buffer_done(&ledger->database.prelude);
    buffer_done(&ledger->name);
    forget_documents(ledger);
    free(ledger);
}

static void fail_on_damage(Database *database, const char *check)
{
    AUTO(rows_done) Rows rows = database_query(database, check, NULL);
    Error damage;
    if (!rows_next(&rows))
        return;
    error_fill(&damage, ERROR_INVALID, "the file is corrupt; restore a backup: %.200s", rows_text(&rows));
    database_fail(database, &damage);
}

int ledger_check_storage(Ledger *ledger, bool thorough, Error *error)
{
    const char *check = ledger->database.driver->check[thorough];
    LedgerSpace space;
    if (!check || (!thorough && ledger_space(ledger, &space) && space.used > QUICK_CHECK_LIMIT))
        return 0;
    ledger_begin(ledger, LEDGER_READ);
    fail_on_damage(&ledger->database, check);
    return ledger_end(ledger, error);
}

bool ledger_space(Ledger *ledger, LedgerSpace *space)
{
    const Database *database = &ledger->database;
    return database->driver->space && database->driver->space(database->connection, &space->used, &space->room);
}

bool ledger_replaced(Ledger *ledger)
{
    return ledger->database.driver->replaced(ledger->database.connection);
}

void ledger_rest(Ledger *ledger)
{
    map_done_values(&ledger->documents);
    if (ledger->database.driver->rest)
        ledger->database.driver->rest(ledger->database.connection);
}

void ledger_follow(Ledger *ledger, const char *biller)
{
    ledger->followed = biller;
}

static Progress read_progress(Ledger *ledger)
{
    Progress progress = {0};
    AUTO(rows_done)
    Rows rows = database_query(&ledger->database, "SELECT id, commits FROM meters WHERE name = ?",
                               ARGUMENTS(TEXT(ledger->followed)));
    if (rows_next(&rows)) {
        text_copy(progress.id.text, sizeof progress.id.text, rows_text(&rows));
        progress.commits = rows_integer(&rows);
    }
    return progress;
}

void ledger_begin(Ledger *ledger, LedgerAccess access)
{
    if (ledger->joined++) {
        INVARIANT(access == LEDGER_READ);
        return;
    }
    ledger->access = access;
    database_begin(&ledger->database, database_access(access));
    if (!*ledger->committed.id.text)
        return;
    Progress found = read_progress(ledger);
    if (!text_equal(found.id.text, ledger->committed.id.text) || found.commits < ledger->committed.commits)
        ledger_abort(ledger, &(Error){ERROR_CONFLICT, .message = "it lacks what was committed to it, as after a "
                                                                 "failover to a replica that lags, or a restore"});
}

int ledger_end(Ledger *ledger, Error *error)
{
    if (--ledger->joined) {
        *error = ledger->database.error;
        return error->kind ? error_wrap(error, "ledger %s", ledger->name.data) : 0;
    }
    bool writes = ledger->access == LEDGER_WRITE;
    if (ledger->followed && writes)
        database_execute(&ledger->database, "UPDATE meters SET commits = commits + 1 WHERE name = ?",
                         ARGUMENTS(TEXT(ledger->followed)));
    bool may_advance = writes || !*ledger->committed.id.text;
    Progress progress = ledger->followed && may_advance ? read_progress(ledger) : ledger->committed;
    if (database_end(&ledger->database, error) < 0) {
        forget_documents(ledger); /* some may have been undone */
        return error_wrap(error, "ledger %s", ledger->name.data);
    }
    ledger->committed = progress;
    return 0;
}

void ledger_abort(Ledger *ledger, const Error *error)
{
    database_fail(&ledger->database, error);
}

bool ledger_failed(const Ledger *ledger)
{
    return database_failed(&ledger->database);
}

static int64_t find_or_add_document(Database *database, Digest digest, const char *text)
{
    static const char sql[] = "SELECT (SELECT id FROM documents WHERE digest = ?), (SELECT MAX(id) FROM documents)";
    AUTO(rows_done) Rows rows = database_query(database, sql, ARGUMENTS(TEXT(digest.text)));
    const bool answered = rows_next(&rows);
    const int64_t known = answered ? rows_integer(&rows) : 0;
    if (known || !answered)
        return known;
    const int64_t id = rows_integer(&rows) + 1;
    rows_done(&rows);
    database_execute(database, "INSERT INTO documents VALUES (?, ?, ?)",
                     ARGUMENTS(INTEGER(id), TEXT(digest.text), TEXT(text)));
    return id;
}

int64_t ledger_store_document(Ledger *ledger, const char *text)
{
    const Digest digest = digest_of(text, strlen(text));
    int64_t *id = map_value(&ledger->document_ids, digest.text, sizeof *id);
    if (!*id)
        *id = find_or_add_document(&ledger->database, digest, text);
    return *id;
}

/* Terms and their recipe are stored together, so the neighbours come along. */
const char *ledger_document(Ledger *ledger, int64_t id, Arena *arena)
{
    enum { NEIGHBOURS = 4 };
    const char *key = arena_printf(arena, "%" PRId64, id);
    if (!map_has(&ledger->documents, key)) {
        AUTO(rows_done)
        Rows rows = database_query(&ledger->database, "SELECT id, body FROM documents WHERE id BETWEEN ? AND ?",
                                   ARGUMENTS(INTEGER(id - NEIGHBOURS), INTEGER(id + NEIGHBOURS)));
        while (rows_next(&rows)) {
            MapEntry *entry = map_entry(&ledger->documents, rows_text(&rows));
            entry->value = entry->value ? entry->value : xstrdup(rows_text(&rows));
        }
    }
    return arena_strdup(arena, text_or(map_get(&ledger->documents, key), ""));
}
