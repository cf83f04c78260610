/* The PostgreSQL back end, for several replicas and clusters. */
#include <inttypes.h>
#include <libpq-fe.h>
#include <poll.h>
#include <string.h>

#include "base/text.h"
#include "base/thread.h"
#include "ledger/sql/database.h"

enum { BYTEA_OID = 17 };
/* Statements that are held back go by themselves once they take this many bytes. */
enum { MOST_DEFERRED = 4 * 1024 * 1024 };
/* Milliseconds without a byte from the server. A reader may be counting every line. */
enum { WRITER_PATIENCE = 60 * 1000, READER_PATIENCE = 15 * 60 * 1000 };

/* Every query is written for an index, and the planner would do worse on tables that have just been filled. */
#define PLAN_BY_INDEX                                                                                               \
    "SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL " \
    "jit = off"

/* A status may show an hour only once it is on disk. A stricter setting of the server's stays. */
#define COMMIT_TO_DISK \
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"

typedef struct {
    PGconn *server;
    int patience;
    Buffer unsent; /* statements that wait for a round trip which is needed anyway */
} Connection;

typedef struct {
    Connection *connection; /* while more results are to come */
    PGresult *rows;
    int row;
    unsigned char *bytes; /* of the last value */
} Result;

/* libpq's messages run over several lines. */
static int fail(const char *message, Error *error)
{
    message = text_or(message, "no connection");
    return error_set(error, ERROR_UNAVAILABLE, "%.*s", (int)strcspn(message, "\n"), message);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

/* A password with a bare @ or / would spill into the host or database, which messages name. */
static bool spills(const char *location)
{
    const char *authority = strstr(location, "//") + 2, *rest = authority + strcspn(authority, "@/");
    return *rest && memchr(rest + 1, '@', strcspn(rest + 1, "?"));
}

/* A Secret that was made from a file ends in a line break. */
static Buffer trimmed(const char *location)
{
    Buffer url = {0};
    buffer_add(&url, location);
    buffer_trim(&url);
    return url;
}

static void *postgresql_open(const char *location, DatabaseAccess access, Error *error)
{
    AUTO(buffer_done) Buffer url = trimmed(location);
    /* What the location says overrides what comes before it. */
    const char *const settings[][2] = {
        {"connect_timeout", "5"},      {"keepalives_idle", "30"}, {"keepalives_interval", "5"},
        {"tcp_user_timeout", "60000"}, {"dbname", url.data},      {"fallback_application_name", "slark-operator"},
        {"client_encoding", "UTF8"},
    };
    const char *keywords[COUNT_OF(settings) + 1] = {0}, *values[COUNT_OF(settings) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        keywords[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    PGconn *server = PQconnectdbParams(keywords, values, true);
    if (PQstatus(server) != CONNECTION_OK) {
        fail(PQerrorMessage(server), error);
        PQfinish(server);
        return NULL;
    }
    PQsetNoticeProcessor(server, ignore_notice, NULL);
    Connection *connection = xcalloc(1, sizeof *connection);
    *connection = (Connection){server, .patience = access == DATABASE_WRITE ? WRITER_PATIENCE : READER_PATIENCE};
    return connection;
}

static int postgresql_describe(const char *location, Buffer *out, Error *error)
{
    static const Pair parts[] = {{"host", ""}, {"port", ":"}, {"dbname", "/"}};
    AUTO(buffer_done) Buffer url = trimmed(location);
    PQconninfoOption *options = spills(url.data) ? NULL : PQconninfoParse(url.data, NULL);
    if (!options) /* libpq's own complaint may quote the password */
        return error_set(error, ERROR_NOT_FOUND,
                         "the ledger's URL is not postgresql://USER:PASSWORD@HOST:PORT/DATABASE; percent-encode the "
                         "password, or put it in PGPASSWORD");
    buffer_add(out, "postgresql://");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const PQconninfoOption *option = options; option->keyword; option++)
            if (text_equal(option->keyword, parts[i].name) && !text_empty(option->val))
                buffer_printf(out, "%s%s", parts[i].value, option->val);
    PQconninfoFree(options);
    return 0;
}

static void postgresql_close(void *pointer)
{
    Connection *connection = pointer;
    PQfinish(connection->server);
    buffer_done(&connection->unsent);
    free(connection);
}

/* Waits beside the stop flag, where PQgetResult() alone would block. Sets `rows` to NULL after the last result. */
static int await_result(const Connection *connection, PGresult **rows, Error *error)
{
    while (PQisBusy(connection->server)) {
        struct pollfd watched[] = {{.fd = PQsocket(connection->server), .events = POLLIN},
                                   {.fd = stop_descriptor(), .events = POLLIN}};
        int ready = poll(watched, COUNT_OF(watched), connection->patience);
        if (stop_requested())
            return error_set(error, ERROR_CANCELLED, "stopping");
        if (ready == 0)
            return error_set(error, ERROR_UNAVAILABLE, "no answer within %d s", connection->patience / 1000);
        if (!PQconsumeInput(connection->server))
            return fail(PQerrorMessage(connection->server), error);
    }
    *rows = PQgetResult(connection->server);
    return 0;
}

static bool is_failure(const PGresult *rows)
{
    return rows && PQresultStatus(rows) == PGRES_FATAL_ERROR;
}

static int fail_with_result(const PGresult *rows, Error *error)
{
    return fail(text_or(PQresultErrorField(rows, PG_DIAG_MESSAGE_PRIMARY), PQresultErrorMessage(rows)), error);
}

/* Reads on until the server is ready for the next statement, and keeps the last result, or the first failure. */
static int await_all(Result *result, Error *error)
{
    for (const Connection *connection = TAKE(result->connection); connection;) {
        PGresult *next = NULL;
        if (await_result(connection, &next, error) < 0)
            return -1;
        if (!next)
            break;
        bool keep = !is_failure(result->rows);
        PQclear(keep ? result->rows : next);
        result->rows = keep ? next : result->rows;
    }
    return is_failure(result->rows) ? fail_with_result(result->rows, error) : 0;
}

/* Text goes untyped, so that it takes the type of its column. */
static int add_literal(PGconn *server, Value value, Buffer *sql, Error *error)
{
    if (value.type == VALUE_INTEGER) {
        buffer_printf(sql, "(%" PRId64 ")", value.integer);
        return 0;
    }
    const char *text = value.text ? value.text : "";
    size_t size;
    char *escaped = value.type == VALUE_BYTES
                        ? (char *)PQescapeByteaConn(server, (const unsigned char *)text, (size_t)value.integer, &size)
                        : PQescapeLiteral(server, text, strlen(text));
    if (!escaped)
        return fail(PQerrorMessage(server), error);
    buffer_printf(sql, value.type == VALUE_BYTES ? "'%s'" : "%s", escaped);
    PQfreemem(escaped);
    return 0;
}

/* Only statements without parameters can share a message, so libpq spells the arguments out. */
static int add_statement(Connection *connection, const char *sql, const Value *arguments, Error *error)
{
    Buffer *unsent = &connection->unsent;
    buffer_separate(unsent, ";\n");
    for (const char *mark; (mark = strchr(sql, '?')); sql = mark + 1, arguments++) {
        buffer_append(unsent, sql, (size_t)(mark - sql));
        if (add_literal(connection->server, *arguments, unsent, error) < 0)
            return -1;
    }
    buffer_add(unsent, sql);
    return 0;
}

static void postgresql_finish(void *pointer)
{
    Result *result = pointer;
    Error ignored;
    await_all(result, &ignored);
    PQclear(result->rows);
    PQfreemem(result->bytes);
    free(result);
}

static Result *send_unsent(Connection *connection, Error *error)
{
    AUTO(freep) char *statements = buffer_take(&connection->unsent);
    if (!PQsendQuery(connection->server, statements)) {
        fail(PQerrorMessage(connection->server), error);
        return NULL;
    }
    Result *result = xcalloc(1, sizeof *result);
    *result = (Result){.connection = connection, .row = -1};
    return result;
}

static Result *run_unsent(Connection *connection, Error *error)
{
    Result *result = send_unsent(connection, error);
    if (!result || await_all(result, error) == 0)
        return result;
    postgresql_finish(result);
    return NULL;
}

static int flush(Connection *connection, Error *error)
{
    Result *result = run_unsent(connection, error);
    if (!result)
        return -1;
    postgresql_finish(result);
    return 0;
}

static int postgresql_defer(void *pointer, const char *sql, const Value *arguments, Error *error)
{
    Connection *connection = pointer;
    if (!sql)
        buffer_done(&connection->unsent);
    else if (add_statement(connection, sql, arguments, error) < 0)
        return -1;
    return connection->unsent.length < MOST_DEFERRED ? 0 : flush(connection, error);
}

static void *postgresql_run(void *connection, const char *sql, const Value *arguments, Error *error)
{
    return add_statement(connection, sql, arguments, error) < 0 ? NULL : run_unsent(connection, error);
}

static void *postgresql_stream(void *pointer, const char *sql, const Value *arguments, Error *error)
{
    Connection *connection = pointer;
    if ((connection->unsent.length && flush(connection, error) < 0) ||
        add_statement(connection, sql, arguments, error) < 0)
        return NULL;
    Result *result = send_unsent(connection, error);
    if (result)
        PQsetSingleRowMode(connection->server);
    return result;
}

static int postgresql_next(void *pointer, Error *error)
{
    Result *result = pointer;
    if (++result->row < PQntuples(result->rows))
        return 1;
    if (!result->connection)
        return 0;
    PQclear(TAKE(result->rows));
    result->row = 0;
    if (await_result(result->connection, &result->rows, error) < 0) {
        result->connection = NULL;
        return -1;
    }
    return PQresultStatus(result->rows) == PGRES_SINGLE_TUPLE ? 1 : await_all(result, error);
}

static int postgresql_columns(void *result)
{
    return PQnfields(((Result *)result)->rows);
}

static const char *postgresql_text(void *pointer, int column)
{
    const Result *result = pointer;
    return PQgetvalue(result->rows, result->row, column);
}

static int64_t postgresql_integer(void *result, int column)
{
    return strtoll(text_or(postgresql_text(result, column), "0"), NULL, 10);
}

static Value postgresql_value(void *pointer, int column)
{
    Result *result = pointer;
    const char *text = postgresql_text(result, column);
    if (PQftype(result->rows, column) != BYTEA_OID)
        return TEXT(text);
    size_t length;
    PQfreemem(result->bytes);
    if (!(result->bytes = PQunescapeBytea((const unsigned char *)text, &length)))
        alloc_failed();
    return (Value){VALUE_BYTES, (int64_t)length, (const char *)result->bytes};
}

/* A server that was restarted may have been restored. */
static bool postgresql_replaced(void *pointer)
{
    PGconn *server = ((Connection *)pointer)->server;
    struct pollfd watched = {.fd = PQsocket(server), .events = POLLRDHUP};
    return PQstatus(server) != CONNECTION_OK || poll(&watched, 1, 0) > 0;
}

static Pair SPELLINGS[] = {
    {"INTEGER", "BIGINT"}, {"TEXT", "TEXT COLLATE \"C\""}, {"BLOB", "BYTEA"}, {" WITHOUT ROWID", ""}, {"main.", ""}};

const Driver POSTGRESQL_DRIVER = {
    .describe = postgresql_describe,
    .open = postgresql_open,
    .close = postgresql_close,
    .run = postgresql_run,
    .stream = postgresql_stream,
    .defer = postgresql_defer,
    .next = postgresql_next,
    .columns = postgresql_columns,
    .text = postgresql_text,
    .integer = postgresql_integer,
    .value = postgresql_value,
    .finish = postgresql_finish,
    .replaced = postgresql_replaced,
    /* A writer that is paused while it holds the lock is cut off before the others tire of waiting for it. */
    .begin = {[DATABASE_READ] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; " PLAN_BY_INDEX,
              [DATABASE_WRITE] = "BEGIN ISOLATION LEVEL READ COMMITTED; " PLAN_BY_INDEX "; " COMMIT_TO_DISK
                                 "; SET LOCAL idle_in_transaction_session_timeout = '20s';"
                                 " SET LOCAL lock_timeout = '40s';"
                                 " SELECT pg_advisory_xact_lock(hashtext('slark ledger'), hashtext(current_schema()))"},
    .insert = "INSERT",
    .table_exists = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?",
    .spellings = {.items = SPELLINGS, .count = COUNT_OF(SPELLINGS)},
};
