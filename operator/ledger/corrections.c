#include "ledger/corrections.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/private.h"

int64_t ledger_find_correction(Ledger *ledger, const char *cluster, const char *model, const Correction *correction)
{
    return database_integer(&ledger->database,
                            "SELECT MAX(id) FROM corrections WHERE cluster = ? AND name = ?"
                            " AND (model = ? OR (first_hour = ? AND end_hour = ?))",
                            ARGUMENTS(TEXT(cluster), TEXT(correction->name), TEXT(model), INTEGER(correction->from),
                                      INTEGER(correction->to)));
}

/* All that it was asked to do, in words. */
static const char *scope_of(const Correction *correction, Arena *arena)
{
    AUTO(buffer_done) Buffer scope = {0};
    buffer_printf(&scope, "%s to %s", timestamp_format(correction->from).text, timestamp_format(correction->to).text);
    ARRAY_FOREACH (item, &correction->items)
        buffer_printf(&scope, "%s%s", item == correction->items.items ? " for " : ", ", *item);
    buffer_add(&scope, correction->remeasure ? ", measuring again" : "");
    return arena_strdup(arena, scope.data);
}

int64_t ledger_add_correction(Ledger *ledger, const char *cluster, const char *model, const Correction *correction)
{
    AUTO(arena_done) Arena arena = {0};
    int64_t id = database_integer(&ledger->database, "SELECT MAX(id) FROM corrections", NULL) + 1;
    database_execute(&ledger->database, "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', '')",
                     ARGUMENTS(INTEGER(id), TEXT(cluster), TEXT(model), TEXT(correction->name),
                               INTEGER(correction->from), INTEGER(correction->to), TEXT(scope_of(correction, &arena)),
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

const char *ledger_correction_reason(Ledger *ledger, int64_t id, Arena *arena)
{
    static const char sql[] = "SELECT 'correction ' || name || ': ' || reason FROM corrections WHERE id = ?";
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(INTEGER(id)));
    return rows_next(&rows) ? arena_strdup(arena, rows_text(&rows)) : "";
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

CorrectionProgress ledger_correction_progress(Ledger *ledger, int64_t id, const Correction *correction, Arena *arena)
{
    static const char sql[] = "SELECT scope, note, failure,"
                              " (SELECT COUNT(*) FROM hours WHERE next_try > 0 AND correction = c.id),"
                              " (SELECT MAX(message) FROM hours WHERE next_try > 0 AND correction = c.id AND tries > 0)"
                              " FROM corrections c WHERE id = ?";
    const Value *arguments = ARGUMENTS(INTEGER(id));
    CorrectionProgress progress = {sum_deltas(&ledger->database, arguments), 0, "", "", "", ""};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    if (rows_next(&rows)) {
        const char *scope = rows_text(&rows);
        progress.ran_as = text_equal(scope, scope_of(correction, arena)) ? "" : arena_strdup(arena, scope);
        progress.note = arena_strdup(arena, rows_text(&rows));
        progress.failure = arena_strdup(arena, rows_text(&rows));
        progress.hours_left = rows_integer(&rows);
        progress.trouble = arena_strdup(arena, rows_text(&rows));
    }
    return progress;
}
