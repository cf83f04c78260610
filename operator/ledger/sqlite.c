/* The SQLite back end: one file, which processes on one host may share. */
#include <errno.h>
#include <sqlite3.h>
#include <string.h>

#include "base/text.h"
#include "base/thread.h"
#include "ledger/database.h"

enum { BUSY_POLL_MS = 20, BUSY_TRIES = 500, PROGRESS_STEPS = 100000 };

static int fail(sqlite3 *connection, Error *error)
{
    int code = sqlite3_errcode(connection) & 0xFF, system_code = sqlite3_system_errno(connection);
    const char *message = sqlite3_errmsg(connection);
    char scratch[128];
    switch (code) {
    case SQLITE_INTERRUPT:
        return error_set(error, ERROR_CANCELLED, "stopping");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return error_set(error, ERROR_INVALID, "%s: the file is corrupt or not a ledger; restore a backup", message);
    case SQLITE_FULL:
        return error_set(error, ERROR_FAILED, "%s: free or add space", message);
    case SQLITE_BUSY:
        return error_set(error, ERROR_UNAVAILABLE, "%s by another process", message);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return error_set(error, system_code == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED, "%s: %s", message,
                         system_code ? strerror_r(system_code, scratch, sizeof scratch) : "check the volume");
    default:
        return error_set(error, ERROR_FAILED, "%s", message);
    }
}

static int on_busy(void *context, int tries)
{
    (void)context;
    return tries < BUSY_TRIES && !stop_wait(BUSY_POLL_MS);
}

static int on_progress(void *context)
{
    (void)context;
    return stop_requested();
}

/* Changing the journal mode does not wait for a lock by itself, and two processes may start together. */
static int configure_writing(sqlite3 *connection)
{
    static const char pragmas[] =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216";
    int code, tries = 0;
    do
        code = sqlite3_exec(connection, pragmas, NULL, NULL, NULL);
    while (code == SQLITE_BUSY && tries < 10 && on_busy(NULL, tries++));
    return code;
}

static int sqlite_describe(const char *path, Buffer *out, Error *error)
{
    /* Neither may be repeated, or become the name of a file. */
    if (strstr(path, "://") || strstr(path, "password="))
        return error_set(error, ERROR_NOT_FOUND, "the ledger must be the path of a file, or a postgresql:// URL");
    buffer_add(out, path);
    return 0;
}

static void *sqlite_open(const char *path, DatabaseAccess access, Error *error)
{
    /* With "./" in front, a name such as :memory: or file:x is only a name. */
    AUTO(buffer_done) Buffer name = {0};
    buffer_printf(&name, "%s%s", *path == '/' ? "" : "./", path);
    int flags = access == DATABASE_WRITE ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    sqlite3 *connection = NULL;
    if (sqlite3_open_v2(name.data, &connection, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK) {
        sqlite3_busy_handler(connection, on_busy, NULL);
        sqlite3_progress_handler(connection, PROGRESS_STEPS, on_progress, NULL);
        if (access == DATABASE_READ || configure_writing(connection) == SQLITE_OK)
            return connection;
    }
    fail(connection, error);
    sqlite3_close(connection);
    return NULL;
}

static void sqlite_close(void *connection)
{
    sqlite3_close(connection);
}

static void *sqlite_run(void *connection, const char *sql, const Value *arguments, Error *error)
{
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
    for (int i = 0; code == SQLITE_OK && arguments[i].type != VALUE_END; i++)
        code = arguments[i].type == VALUE_INTEGER
                   ? sqlite3_bind_int64(statement, i + 1, arguments[i].integer)
                   : sqlite3_bind_text(statement, i + 1, text_or(arguments[i].text, ""), -1, SQLITE_TRANSIENT);
    if (code == SQLITE_OK)
        return statement;
    fail(connection, error);
    sqlite3_finalize(statement);
    return NULL;
}

static int sqlite_next(void *statement, Error *error)
{
    int code = sqlite3_step(statement);
    return code == SQLITE_ROW ? 1 : code == SQLITE_DONE ? 0 : fail(sqlite3_db_handle(statement), error);
}

static int sqlite_columns(void *statement)
{
    return sqlite3_column_count(statement);
}

static const char *sqlite_text(void *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

static int64_t sqlite_integer(void *statement, int column)
{
    return sqlite3_column_int64(statement, column);
}

static void sqlite_finish(void *statement)
{
    sqlite3_finalize(statement);
}

static bool sqlite_replaced(void *connection)
{
    int moved = 0;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

const Driver SQLITE_DRIVER = {
    .describe = sqlite_describe,
    .open = sqlite_open,
    .close = sqlite_close,
    .run = sqlite_run,
    .stream = sqlite_run,
    .columns = sqlite_columns,
    .next = sqlite_next,
    .text = sqlite_text,
    .integer = sqlite_integer,
    .finish = sqlite_finish,
    .replaced = sqlite_replaced,
    .begin = {[DATABASE_READ] = "BEGIN", [DATABASE_WRITE] = "BEGIN IMMEDIATE"},
    .table_exists = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?",
    .check = {"SELECT * FROM pragma_quick_check(1) WHERE quick_check <> 'ok'",
              "SELECT * FROM pragma_integrity_check(1) WHERE integrity_check <> 'ok'"},
};
