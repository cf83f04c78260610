#include "ledger/copy.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "ledger/private.h"
#include "ledger/schema.h"

/* Numbers travel as text, which both back ends convert to the column's type. */
static void copy_table(Database *source, Database *target, const char *table)
{
    AUTO(buffer_done) Buffer sql = {0};
    buffer_printf(&sql, "SELECT * FROM %s", table);
    AUTO(rows_done) Rows rows = database_stream(source, sql.data, NULL);
    AUTO(batch_done) Batch batch = {.database = target, .table = table};
    AUTO(array_done) ARRAY(Value) row = {0};
    while (!database_failed(target) && rows_next(&rows)) {
        row.count = 0;
        while (rows_has_column(&rows))
            *ARRAY_PUSH(&row) = rows_value(&rows);
        ARRAY_PUSH(&row);
        batch_add(&batch, row.items);
    }
}

int ledger_copy(Ledger *source, Ledger *target, Error *error)
{
    ledger_begin(source, LEDGER_READ);
    ledger_begin(target, LEDGER_WRITE);
    if (database_integer(&target->database, "SELECT COUNT(*) FROM hours", NULL)) {
        error_fill(error, ERROR_CONFLICT, "it already has hours, and a copy goes only into an empty ledger");
        ledger_abort(target, error);
    }
    for (const char *const *table = SCHEMA_TABLES; *table; table++) {
        /* An operator that was started on it too early has registered itself there. */
        AUTO(buffer_done) Buffer sql = {0};
        buffer_printf(&sql, "DELETE FROM %s", *table);
        database_execute(&target->database, sql.data, NULL);
        copy_table(&source->database, &target->database, *table);
    }
    if (ledger_end(source, error) == 0)
        return ledger_end(target, error);
    Error ignored;
    ledger_abort(target, error);
    ledger_end(target, &ignored);
    return -1;
}

static int copy_to_file(Ledger *source, const char *path, Error *error)
{
    AUTO(ledger_closep) Ledger *target = ledger_open(path, LEDGER_WRITE, error);
    if (!target)
        return -1;
    /* Without a write-ahead log, the backup is one file that can be read where nothing may be written. */
    database_execute(&target->database, "PRAGMA journal_mode = DELETE", NULL);
    return ledger_copy(source, target, error);
}

static int print_file(int file, Error *error)
{
    char chunk[64 * 1024];
    ssize_t length;
    while ((length = read(file, chunk, sizeof chunk)) > 0 && fwrite(chunk, 1, (size_t)length, stdout) == (size_t)length)
        continue;
    return length == 0 && fflush(stdout) == 0 ? 0 : error_errno(error, "writing the backup");
}

int ledger_backup(Ledger *source, const char *path, Error *error)
{
    bool printed = text_equal(path, "-");
    if (!printed && access(path, F_OK) == 0)
        return error_set(error, ERROR_CONFLICT, "%s exists, and a backup overwrites nothing", path);
    AUTO(buffer_done) Buffer partial = {0};
    buffer_printf(&partial, "%s%s.partial-XXXXXX", printed ? text_or(getenv("TMPDIR"), "/tmp") : path,
                  printed ? "/ledger" : "");
    AUTO(closep) int file = mkostemp(partial.data, O_CLOEXEC);
    if (file < 0)
        return error_errno(error, "creating %s", printed ? "a file in $TMPDIR" : path);

    int result = copy_to_file(source, partial.data, error);
    if (result == 0 && !printed && rename(partial.data, path) < 0)
        result = error_errno(error, "%s", path);
    unlink(partial.data);
    return result == 0 && printed ? print_file(file, error) : result;
}
