/* The SQLite back end: one file, which processes on one host may share. */
#include <errno.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/map.h"
#include "base/text.h"
#include "base/thread.h"
#include "ledger/sql/database.h"

enum { BUSY_POLL_MS = 20, BUSY_TRIES = 500, PROGRESS_STEPS = 100000 };

/* Preparing a statement costs more than running it, so those that are not running are kept, by their SQL. */
enum { STATEMENTS_KEPT = 48 };

/* In KiB. Rows are written and read in the order of their keys, so a page is seldom wanted twice. */
#define SMALL_CACHE "PRAGMA cache_size = -400"

typedef struct {
    sqlite3 *file;
    Map idle;
} Connection;

typedef struct {
    Connection *connection;
    sqlite3_stmt *statement;
} Result;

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
        sqlite3_exec(connection, SMALL_CACHE, NULL, NULL, NULL);
        if (access == DATABASE_READ || configure_writing(connection) == SQLITE_OK)
            return memcpy(xcalloc(1, sizeof(Connection)), &(Connection){.file = connection}, sizeof(Connection));
    }
    fail(connection, error);
    sqlite3_close(connection);
    return NULL;
}

static void forget_statements(Connection *connection)
{
    MAP_FOREACH (entry, &connection->idle)
        sqlite3_finalize(entry->value);
    map_done(&connection->idle);
}

static void sqlite_close(void *connection)
{
    forget_statements(connection);
    sqlite3_close(((Connection *)connection)->file);
    free(connection);
}

static int bind(sqlite3_stmt *statement, int place, Value value)
{
    if (value.type == VALUE_INTEGER)
        return sqlite3_bind_int64(statement, place, value.integer);
    const char *text = value.text ? value.text : "";
    return value.type == VALUE_BYTES
               ? sqlite3_bind_blob64(statement, place, text, (sqlite3_uint64)value.integer, SQLITE_STATIC)
               : sqlite3_bind_text(statement, place, text, -1, SQLITE_STATIC);
}

static void *sqlite_run(void *pointer, const char *sql, const Value *arguments, Error *error)
{
    Connection *connection = pointer;
    sqlite3_stmt *statement = map_remove(&connection->idle, sql);
    int code = statement ? SQLITE_OK : sqlite3_prepare_v2(connection->file, sql, -1, &statement, NULL);
    for (int i = 0; code == SQLITE_OK && arguments[i].type != VALUE_END; i++)
        code = bind(statement, i + 1, arguments[i]);
    if (code != SQLITE_OK) {
        fail(connection->file, error);
        sqlite3_finalize(statement);
        return NULL;
    }
    Result *result = xcalloc(1, sizeof *result);
    *result = (Result){connection, statement};
    return result;
}

static sqlite3_stmt *statement_of(void *result)
{
    return ((Result *)result)->statement;
}

static int sqlite_next(void *result, Error *error)
{
    int code = sqlite3_step(statement_of(result));
    return code == SQLITE_ROW ? 1 : code == SQLITE_DONE ? 0 : fail(((Result *)result)->connection->file, error);
}

static int sqlite_columns(void *result)
{
    return sqlite3_column_count(statement_of(result));
}

static const char *sqlite_text(void *result, int column)
{
    return (const char *)sqlite3_column_text(statement_of(result), column);
}

static int64_t sqlite_integer(void *result, int column)
{
    return sqlite3_column_int64(statement_of(result), column);
}

static Value sqlite_value(void *result, int column)
{
    sqlite3_stmt *statement = statement_of(result);
    if (sqlite3_column_type(statement, column) != SQLITE_BLOB)
        return TEXT(sqlite_text(result, column));
    const char *bytes = sqlite3_column_blob(statement, column);
    return (Value){VALUE_BYTES, sqlite3_column_bytes(statement, column), bytes};
}

static void sqlite_finish(void *pointer)
{
    AUTO(freep) Result *result = pointer;
    if (map_count(&result->connection->idle) >= STATEMENTS_KEPT)
        forget_statements(result->connection);
    sqlite3_reset(result->statement);
    MapEntry *entry = map_entry(&result->connection->idle, sqlite3_sql(result->statement));
    sqlite3_finalize(entry->value);
    entry->value = result->statement;
}

static void sqlite_rest(void *connection)
{
    forget_statements(connection);
    sqlite3_db_release_memory(((Connection *)connection)->file);
}

/* Free pages are used again before the file grows. */
static bool sqlite_space(void *connection, int64_t *used, int64_t *room)
{
    static const char sql[] = "SELECT (page_count - freelist_count) * page_size, freelist_count * page_size"
                              " FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    struct statvfs volume;
    Error ignored;
    void *result = sqlite_run(connection, sql, &(Value){0}, &ignored);
    if (!result)
        return false;
    const bool known = sqlite_next(result, &ignored) > 0 &&
                       statvfs(sqlite3_db_filename(((Connection *)connection)->file, "main"), &volume) == 0;
    if (known) {
        *used = sqlite_integer(result, 0);
        *room = sqlite_integer(result, 1) + (int64_t)(volume.f_bavail * volume.f_frsize);
    }
    sqlite_finish(result);
    return known;
}

static bool sqlite_replaced(void *connection)
{
    int moved = 0;
    sqlite3_file_control(((Connection *)connection)->file, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

/* Counting its allocations takes SQLite a lock for each. */
__attribute__((constructor)) static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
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
    .value = sqlite_value,
    .finish = sqlite_finish,
    .space = sqlite_space,
    .rest = sqlite_rest,
    .replaced = sqlite_replaced,
    .begin = {[DATABASE_READ] = "BEGIN", [DATABASE_WRITE] = "BEGIN IMMEDIATE"},
    .insert = "INSERT OR FAIL", /* a plain one journals its pages to a temporary file, to be able to undo itself */
    .table_exists = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?",
    /* From 3.46, these functions take a number for the name of a table. */
    .check = {"SELECT * FROM pragma_quick_check WHERE quick_check <> 'ok' LIMIT 1",
              "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok' LIMIT 1"},
};
