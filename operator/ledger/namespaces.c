#include "ledger/namespaces.h"

#include "ledger/private.h"

NamespaceHistory *namespace_history(NamespaceHistories *histories, const char *name)
{
    MapEntry *entry = map_entry(&histories->by_name, name);
    if (!entry->value)
        entry->value = arena_alloc(&histories->arena, 1, sizeof(NamespaceHistory));
    return entry->value;
}

void namespace_histories_done(NamespaceHistories *histories)
{
    MAP_FOREACH (entry, &histories->by_name)
        array_done(entry->value);
    map_done(&histories->by_name);
    arena_done(&histories->arena);
}

typedef ARRAY(Value) Values;

/* Appends the condition for a batch of names, and returns the name after it. */
static const MapEntry *select_some(const char *biller, const MapEntry *name, Buffer *sql, Values *arguments)
{
    enum { NAMES_AT_ONCE = 8192 };
    buffer_add(sql, " FROM namespace_spans WHERE meter = ? AND name IN ");
    *ARRAY_PUSH(arguments) = TEXT(biller);
    for (; name && arguments->count <= NAMES_AT_ONCE; name = map_next(name)) {
        buffer_add(sql, arguments->count > 1 ? ",?" : "(?");
        *ARRAY_PUSH(arguments) = TEXT(name->key);
    }
    ARRAY_PUSH(arguments);
    buffer_add_char(sql, ')');
    return name;
}

static const MapEntry *read_some(Ledger *ledger, const char *biller, const MapEntry *name,
                                 NamespaceHistories *histories)
{
    AUTO(buffer_done) Buffer sql = {0};
    AUTO(array_done) Values arguments = {0};
    buffer_add(&sql, "SELECT name, since, ended, uid, carried, project_label, project, labels");
    name = select_some(biller, name, &sql, &arguments);
    buffer_add(&sql, " ORDER BY name, number");

    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql.data, arguments.items);
    while (rows_next(&rows)) {
        NamespaceHistory *history = namespace_history(histories, rows_text(&rows));
        NamespaceSpan *span = ARRAY_PUSH(history);
        span->since = rows_integer(&rows);
        span->ended = rows_integer(&rows);
        span->uid = rows_copy(&rows, &histories->arena);
        span->carried = rows_integer(&rows);
        span->project_label = rows_copy(&rows, &histories->arena);
        span->project = rows_copy(&rows, &histories->arena);
        span->labels = rows_copy(&rows, &histories->arena);
    }
    return name;
}

NamespaceHistories ledger_namespace_histories(Ledger *ledger, const char *biller, const Map *names)
{
    NamespaceHistories histories = {0};
    for (const MapEntry *name = map_first(names); name;)
        name = read_some(ledger, biller, name, &histories);
    return histories;
}

void ledger_lasting_namespaces(Ledger *ledger, const char *biller, Map *names)
{
    static const char sql[] = "SELECT name FROM namespace_spans WHERE meter = ? AND ended = 0";
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(TEXT(biller)));
    while (rows_next(&rows))
        map_entry(names, rows_text(&rows));
}

void ledger_save_namespaces(Ledger *ledger, const char *biller, const Map *names, NamespaceHistories *histories)
{
    for (const MapEntry *name = map_first(names); name;) {
        AUTO(buffer_done) Buffer sql = {0};
        AUTO(array_done) Values arguments = {0};
        buffer_add(&sql, "DELETE");
        name = select_some(biller, name, &sql, &arguments);
        database_execute(&ledger->database, sql.data, arguments.items);
    }
    AUTO(batch_done) Batch batch = {.database = &ledger->database, .table = "namespace_spans"};
    MAP_FOREACH (name, names) {
        const NamespaceHistory *history = namespace_history(histories, name->key);
        ARRAY_FOREACH (span, history)
            batch_add(&batch,
                      ARGUMENTS(TEXT(biller), TEXT(name->key), INTEGER(span - history->items + 1), INTEGER(span->since),
                                INTEGER(span->ended), TEXT(span->uid), INTEGER(span->carried),
                                TEXT(span->project_label), TEXT(span->project), TEXT(span->labels)));
    }
}

void ledger_carry_namespaces(Ledger *ledger, const char *biller)
{
    database_execute(&ledger->database, "UPDATE namespace_spans SET carried = 1 WHERE meter = ? AND ended = 0",
                     ARGUMENTS(TEXT(biller)));
}
