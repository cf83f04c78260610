#include "ledger/sql/database.h"

#include <string.h>

#include "base/text.h"
#include "base/thread.h"

bool database_failed(const Database *database)
{
    return database->error.kind != ERROR_NONE;
}

void database_fail(Database *database, const Error *error)
{
    if (!database_failed(database))
        database->error = *error;
}

static Rows run(Database *database, bool stream, const char *sql, const Value *arguments)
{
    AUTO(buffer_done) Buffer presented = {0};
    if (database->prelude.length && text_after(sql, "SELECT"))
        buffer_printf(&presented, "%s %s", database->prelude.data, sql);
    Rows rows = {.database = database};
    database->deferring = false;
    if (!database_failed(database))
        rows.result = (stream ? database->driver->stream : database->driver->run)(
            database->connection, text_or(presented.data, sql), arguments ? arguments : &(Value){0}, &database->error);
    return rows;
}

Rows database_query(Database *database, const char *sql, const Value *arguments)
{
    return run(database, false, sql, arguments);
}

Rows database_stream(Database *database, const char *sql, const Value *arguments)
{
    return run(database, true, sql, arguments);
}

bool rows_has_column(const Rows *rows)
{
    return rows->column < rows->database->driver->columns(rows->result);
}

bool rows_next(Rows *rows)
{
    Database *database = rows->database;
    rows->column = 0;
    return !database_failed(database) && database->driver->next(rows->result, &database->error) > 0;
}

const char *rows_text(Rows *rows)
{
    return text_or(rows->database->driver->text(rows->result, rows->column++), "");
}

const char *rows_copy(Rows *rows, Arena *arena)
{
    return arena_strdup(arena, rows_text(rows));
}

int64_t rows_integer(Rows *rows)
{
    return rows->database->driver->integer(rows->result, rows->column++);
}

Value rows_value(Rows *rows)
{
    return rows->database->driver->value(rows->result, rows->column++);
}

Decimal rows_decimal(Rows *rows)
{
    const char *text = rows_text(rows);
    Decimal value = {0};
    Error error;
    if (*text && decimal_parse_rounding(text, strlen(text), &value, &error) < 0) {
        error_prefix(&error, "a stored figure is damaged");
        database_fail(rows->database, &error);
    }
    return value;
}

void rows_done(Rows *rows)
{
    if (rows->result)
        rows->database->driver->finish(TAKE(rows->result));
}

static void execute_now(Database *database, const char *sql, const Value *arguments)
{
    AUTO(rows_done) Rows rows = database_query(database, sql, arguments);
    while (rows_next(&rows))
        continue;
}

void database_execute(Database *database, const char *sql, const Value *arguments)
{
    database->deferring = database->driver->defer != NULL;
    if (!database->deferring)
        execute_now(database, sql, arguments);
    else if (!database_failed(database))
        (void)database->driver->defer(database->connection, sql, arguments, &database->error);
}

int64_t database_integer(Database *database, const char *sql, const Value *arguments)
{
    AUTO(rows_done) Rows rows = database_query(database, sql, arguments);
    return rows_next(&rows) ? rows_integer(&rows) : 0;
}

void database_begin(Database *database, DatabaseAccess access)
{
    database_execute(database, database->driver->begin[access], NULL);
}

int database_end(Database *database, Error *error)
{
    /* The commit goes by itself, or the server would carry it out for a process that has ended meanwhile. */
    if (database->deferring)
        execute_now(database, "SELECT 1", NULL);
    /* A leader that has lost its Lease is stopping, and must write nothing more. */
    if (stop_requested())
        database_fail(database, &(Error){.kind = ERROR_CANCELLED, .message = "stopping"});
    execute_now(database, "COMMIT", NULL);
    if (!database_failed(database))
        return 0;
    *error = database->error;
    database->error = (Error){0};
    if (database->driver->defer)
        (void)database->driver->defer(database->connection, NULL, NULL, &database->error);
    execute_now(database, "ROLLBACK", NULL);
    database->error = (Error){0};
    return -1;
}

/* Full batches share one statement. */
static void batch_spell(Batch *batch)
{
    buffer_truncate(&batch->sql, 0);
    buffer_printf(&batch->sql, "%s INTO %s VALUES ", batch->database->driver->insert, batch->table);
    size_t width = batch->values.count / batch->rows;
    for (size_t i = 0; i < batch->values.count; i++)
        buffer_add(&batch->sql, i % width ? ",?" : i ? "),(?" : "(?");
    buffer_printf(&batch->sql, ") %s", text_or(batch->suffix, ""));
    batch->spelled_rows = batch->rows;
}

static void batch_send(Batch *batch)
{
    if (!batch->rows)
        return;
    if (batch->rows != batch->spelled_rows)
        batch_spell(batch);
    ARRAY_PUSH(&batch->values);
    database_execute(batch->database, batch->sql.data, batch->values.items);
    batch->values.count = batch->rows = 0;
    arena_done(&batch->arena);
}

void batch_add(Batch *batch, const Value *row)
{
    for (const Value *value = row; value->type != VALUE_END; value++) {
        const size_t length = (size_t)value->integer;
        const char *copy = value->type != VALUE_BYTES ? arena_strdup(&batch->arena, value->text)
                           : length ? memcpy(arena_alloc(&batch->arena, length, 1), value->text, length)
                                    : "";
        *ARRAY_PUSH(&batch->values) = (Value){value->type, value->integer, copy};
    }
    batch->rows++;
    if (batch->values.count >= BATCH_VALUES || batch->arena.size >= BATCH_BYTES)
        batch_send(batch);
}

void batch_done(Batch *batch)
{
    batch_send(batch);
    array_done(&batch->values);
    buffer_done(&batch->sql);
}
