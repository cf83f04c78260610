#include "ledger/billers.h"

#include "base/text.h"
#include "ledger/private.h"

static const char *copy_text(Rows *rows, Arena *arena)
{
    return arena_strdup(arena, rows_text(rows));
}

Billers ledger_billers(Ledger *ledger, Arena *arena)
{
    static const char sql[] = "SELECT name, cluster_uid, id, sequence, forgiven FROM meters ORDER BY name";
    Billers billers = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, NULL);
    while (rows_next(&rows)) {
        Biller *biller = ARRAY_PUSH(&billers);
        biller->name = copy_text(&rows, arena);
        biller->cluster_uid = copy_text(&rows, arena);
        biller->id = copy_text(&rows, arena);
        biller->sequence = rows_integer(&rows);
        biller->forgiven = copy_text(&rows, arena);
    }
    return billers;
}

void ledger_save_biller(Ledger *ledger, const Biller *biller)
{
    database_execute(&ledger->database, "DELETE FROM meters WHERE name = ?", ARGUMENTS(TEXT(biller->name)));
    database_execute(&ledger->database, "INSERT INTO meters VALUES (?, ?, ?, ?, ?)",
                     ARGUMENTS(TEXT(biller->name), TEXT(biller->cluster_uid), TEXT(biller->id),
                               INTEGER(biller->sequence), TEXT(biller->forgiven)));
}

void ledger_hand_over(Ledger *ledger, const char *from, const char *to)
{
    Database *database = &ledger->database;
    static const char *const tables[] = {"models", "starts", "namespaces"};
    const Value *both = ARGUMENTS(TEXT(to), TEXT(from));
    if (!database_integer(database, "SELECT COUNT(*) FROM models WHERE meter = ?", ARGUMENTS(TEXT(from))))
        return;
    database_execute(database, "UPDATE hours SET meter = ?, version = version + 1 WHERE meter = ?", both);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        AUTO(arena_done) Arena arena = {0};
        database_execute(database, arena_printf(&arena, "DELETE FROM %s WHERE meter = ?", tables[i]),
                         ARGUMENTS(TEXT(to)));
        database_execute(database, arena_printf(&arena, "UPDATE %s SET meter = ? WHERE meter = ?", tables[i]), both);
    }
    database_execute(database, "UPDATE aliases SET meter = ? WHERE meter = ?", both);
    ledger_add_alias(ledger, to, &(Alias){ALIAS_CLUSTER, to, from, INT64_MAX});
}

static const char *const ALIAS_KINDS[] = {[ALIAS_CLUSTER] = "cluster", [ALIAS_KEY] = "key"};

bool aliases_match(const Aliases *aliases, AliasKind kind, const char *name, const char *stored, int64_t hour)
{
    ARRAY_FOREACH (alias, aliases)
        if (alias->kind == kind && hour < alias->end_hour && text_equal(alias->name, name) &&
            text_equal(alias->former, stored))
            return true;
    return text_equal(name, stored);
}

Aliases ledger_aliases(Ledger *ledger, const char *biller, Arena *arena)
{
    static const char sql[] = "SELECT kind, name, former, end_hour FROM aliases WHERE meter = ?";
    Aliases aliases = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(TEXT(biller)));
    while (rows_next(&rows)) {
        Alias *alias = ARRAY_PUSH(&aliases);
        alias->kind = text_equal(rows_text(&rows), ALIAS_KINDS[ALIAS_KEY]) ? ALIAS_KEY : ALIAS_CLUSTER;
        alias->name = copy_text(&rows, arena);
        alias->former = copy_text(&rows, arena);
        alias->end_hour = rows_integer(&rows);
    }
    return aliases;
}

void ledger_add_alias(Ledger *ledger, const char *biller, const Alias *alias)
{
    Database *database = &ledger->database;
    const Value kind = TEXT(ALIAS_KINDS[alias->kind]), name = TEXT(alias->name), former = TEXT(alias->former);
    database_execute(database,
                     "INSERT INTO aliases SELECT DISTINCT meter, kind, CAST(? AS TEXT), former, end_hour FROM aliases"
                     " WHERE meter = ? AND kind = ? AND name = ? AND former <> ?",
                     ARGUMENTS(name, TEXT(biller), kind, former, name));
    database_execute(database, "INSERT INTO aliases VALUES (?, ?, ?, ?, ?)",
                     ARGUMENTS(TEXT(biller), kind, name, former, INTEGER(alias->end_hour)));
    /* What has been corrected stays corrected. */
    if (alias->kind == ALIAS_CLUSTER)
        database_execute(database, "UPDATE corrections SET cluster = ? WHERE cluster = ?", ARGUMENTS(name, former));
}

static Starts read_starts(Database *database, const Value *model, Arena *arena)
{
    static const char sql[] = "SELECT cluster, item, method, identity, since, not_before, through FROM starts"
                              " WHERE meter = ? AND model = ? ORDER BY cluster, item, method";
    Starts starts = {0};
    AUTO(rows_done) Rows rows = database_query(database, sql, model);
    while (rows_next(&rows)) {
        Start *start = ARRAY_PUSH(&starts);
        start->cluster = copy_text(&rows, arena);
        start->item = copy_text(&rows, arena);
        start->method = copy_text(&rows, arena);
        start->identity = copy_text(&rows, arena);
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
        state.uid = copy_text(&rows, arena);
        state.first_seen = rows_integer(&rows);
        state.opened_through = rows_integer(&rows);
        state.fingerprint = copy_text(&rows, arena);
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

const char *ledger_project(Ledger *ledger, const char *biller, const char *namespace, Arena *arena)
{
    static const char sql[] = "SELECT project FROM namespaces WHERE meter = ? AND name = ?";
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(TEXT(biller), TEXT(namespace)));
    return rows_next(&rows) ? arena_strdup(arena, rows_text(&rows)) : "";
}

void ledger_save_project(Ledger *ledger, const char *biller, const char *namespace, const char *project)
{
    database_execute(&ledger->database,
                     "INSERT INTO namespaces VALUES (?, ?, ?)"
                     " ON CONFLICT (meter, name) DO UPDATE SET project = excluded.project",
                     ARGUMENTS(TEXT(biller), TEXT(namespace), TEXT(project)));
}

int64_t ledger_opened_through(Ledger *ledger, const char *biller)
{
    return database_integer(&ledger->database, "SELECT MAX(opened_through) FROM models WHERE meter = ?",
                            ARGUMENTS(TEXT(biller)));
}
