#include "ledger/models.h"

#include "ledger/private.h"

static Starts read_starts(Database *database, const Value *model, Arena *arena)
{
    static const char sql[] = "SELECT cluster, item, method, identity, since, not_before, through FROM starts"
                              " WHERE meter = ? AND model = ? ORDER BY cluster, item, method";
    Starts starts = {0};
    AUTO(rows_done) Rows rows = database_query(database, sql, model);
    while (rows_next(&rows)) {
        Start *start = ARRAY_PUSH(&starts);
        start->cluster = rows_copy(&rows, arena);
        start->item = rows_copy(&rows, arena);
        start->method = rows_copy(&rows, arena);
        start->identity = rows_copy(&rows, arena);
        start->since = rows_integer(&rows);
        start->not_before = rows_integer(&rows);
        start->through = rows_integer(&rows);
    }
    return starts;
}

ModelState ledger_model(Ledger *ledger, const char *biller, const char *name, Arena *arena)
{
    static const char sql[] =
        "SELECT uid, first_seen, opened_through, fingerprint FROM models WHERE meter = ? AND name = ?";
    const Value *model = ARGUMENTS(TEXT(biller), TEXT(name));
    ModelState state = {.starts = read_starts(&ledger->database, model, arena)};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, model);
    if (rows_next(&rows)) {
        state.uid = rows_copy(&rows, arena);
        state.first_seen = rows_integer(&rows);
        state.opened_through = rows_integer(&rows);
        state.fingerprint = rows_copy(&rows, arena);
    }
    return state;
}

void ledger_save_model(Ledger *ledger, const char *biller, const char *name, const ModelState *state)
{
    Database *database = &ledger->database;
    const Value *model = ARGUMENTS(TEXT(biller), TEXT(name));
    database_execute(database, "DELETE FROM models WHERE meter = ? AND name = ?", model);
    database_execute(database, "DELETE FROM starts WHERE meter = ? AND model = ?", model);
    database_execute(database, "INSERT INTO models VALUES (?, ?, ?, ?, ?, ?)",
                     ARGUMENTS(TEXT(biller), TEXT(name), TEXT(state->uid), INTEGER(state->first_seen),
                               INTEGER(state->opened_through), TEXT(state->fingerprint)));
    AUTO(batch_done) Batch batch = {.database = database, .table = "starts"};
    ARRAY_FOREACH (start, &state->starts)
        batch_add(&batch, ARGUMENTS(TEXT(biller), TEXT(name), TEXT(start->cluster), TEXT(start->item),
                                    TEXT(start->method), TEXT(start->identity), INTEGER(start->since),
                                    INTEGER(start->not_before), INTEGER(start->through)));
}

void model_state_done(ModelState *state)
{
    array_done(&state->starts);
}

int64_t ledger_opened_through(Ledger *ledger, const char *biller)
{
    return database_integer(&ledger->database, "SELECT MAX(opened_through) FROM models WHERE meter = ?",
                            ARGUMENTS(TEXT(biller)));
}
