#include "ledger/corrections.h"

#include "ledger/private.h"

StartedCorrections ledger_corrections(Ledger *ledger, Arena *arena)
{
    static const char sql[] = "SELECT id, cluster, model, name, first_hour, end_hour, scope, reason, note, failure"
                              " FROM corrections ORDER BY id";
    StartedCorrections corrections = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, NULL);
    while (rows_next(&rows)) {
        StartedCorrection *correction = ARRAY_PUSH(&corrections);
        correction->id = rows_integer(&rows);
        correction->cluster = rows_copy(&rows, arena);
        correction->model = rows_copy(&rows, arena);
        correction->name = rows_copy(&rows, arena);
        correction->from = rows_integer(&rows);
        correction->to = rows_integer(&rows);
        correction->scope = rows_copy(&rows, arena);
        correction->reason = rows_copy(&rows, arena);
        correction->note = rows_copy(&rows, arena);
        correction->failure = rows_copy(&rows, arena);
    }
    return corrections;
}

int64_t ledger_add_correction(Ledger *ledger, const StartedCorrection *correction)
{
    int64_t id = database_integer(&ledger->database, "SELECT MAX(id) FROM corrections", NULL) + 1;
    database_execute(&ledger->database, "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', '')",
                     ARGUMENTS(INTEGER(id), TEXT(correction->cluster), TEXT(correction->model), TEXT(correction->name),
                               INTEGER(correction->from), INTEGER(correction->to), TEXT(correction->scope),
                               TEXT(correction->reason)));
    return id;
}

void ledger_note_correction(Ledger *ledger, int64_t id, const char *note)
{
    database_execute(&ledger->database, "UPDATE corrections SET note = ? WHERE id = ?",
                     ARGUMENTS(TEXT(note), INTEGER(id)));
}

void ledger_fail_correction(Ledger *ledger, int64_t id, const char *failure)
{
    database_execute(&ledger->database, "UPDATE corrections SET failure = ? WHERE id = ? AND failure = ''",
                     ARGUMENTS(TEXT(failure), INTEGER(id)));
}

void ledger_move_corrections(Ledger *ledger, const char *from, const char *to)
{
    database_execute(&ledger->database, "UPDATE corrections SET cluster = ? WHERE cluster = ?",
                     ARGUMENTS(TEXT(to), TEXT(from)));
}

static Decimal sum_deltas(Database *database, const Value *id)
{
    Decimal sum = {0};
    Error error;
    AUTO(rows_done)
    Rows rows = database_query(database, "SELECT delta FROM revisions WHERE correction > 0 AND correction = ?", id);
    while (rows_next(&rows))
        if (decimal_add(&sum, rows_decimal(&rows), &error) < 0)
            database_fail(database, &error);
    return sum;
}

CorrectionProgress ledger_correction_progress(Ledger *ledger, int64_t id, Arena *arena)
{
    static const char sql[] = "SELECT COUNT(*), MAX(CASE WHEN tries > 0 THEN message END) FROM hours"
                              " WHERE next_try > 0 AND correction = ?";
    const Value *arguments = ARGUMENTS(INTEGER(id));
    CorrectionProgress progress = {.delta = sum_deltas(&ledger->database, arguments), .trouble = ""};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    if (rows_next(&rows)) {
        progress.hours_left = rows_integer(&rows);
        progress.trouble = rows_copy(&rows, arena);
    }
    return progress;
}
