#include "ledger/billers.h"

#include "base/text.h"
#include "ledger/private.h"

Billers ledger_billers(Ledger *ledger, Arena *arena)
{
    static const char sql[] = "SELECT name, cluster_uid, id, sequence, forgiven,"
                              " (SELECT COUNT(*) FROM models WHERE meter = m.name) FROM meters m ORDER BY name";
    Billers billers = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, NULL);
    while (rows_next(&rows)) {
        Biller *biller = ARRAY_PUSH(&billers);
        biller->name = rows_copy(&rows, arena);
        biller->cluster_uid = rows_copy(&rows, arena);
        biller->id = rows_copy(&rows, arena);
        biller->sequence = rows_integer(&rows);
        biller->forgiven = rows_copy(&rows, arena);
        biller->models = rows_integer(&rows);
    }
    return billers;
}

const Biller *billers_find(const Billers *billers, const char *name)
{
    ARRAY_FOREACH (biller, billers)
        if (text_equal(biller->name, name))
            return biller;
    return NULL;
}

void ledger_save_biller(Ledger *ledger, const Biller *biller)
{
    database_execute(&ledger->database, "DELETE FROM meters WHERE name = ?", ARGUMENTS(TEXT(biller->name)));
    database_execute(&ledger->database, "INSERT INTO meters VALUES (?, ?, ?, ?, ?, 0)",
                     ARGUMENTS(TEXT(biller->name), TEXT(biller->cluster_uid), TEXT(biller->id),
                               INTEGER(biller->sequence), TEXT(biller->forgiven)));
}

void ledger_hand_over(Ledger *ledger, const char *from, const char *to)
{
    Database *database = &ledger->database;
    static const char *const tables[] = {"models",    "starts",      "namespace_spans",
                                         "omissions", "final_bills", "bill_months"};
    const Value *both = ARGUMENTS(TEXT(to), TEXT(from));
    database_execute(database, "UPDATE hours SET meter = ?, version = version + 1 WHERE meter = ?", both);
    changes_note(ledger, 0, INT64_MAX);
    database_execute(database, "UPDATE periods SET meter = ? WHERE meter = ?", both);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        AUTO(arena_done) Arena arena = {0};
        database_execute(database, arena_printf(&arena, "DELETE FROM %s WHERE meter = ?", tables[i]),
                         ARGUMENTS(TEXT(to)));
        database_execute(database, arena_printf(&arena, "UPDATE %s SET meter = ? WHERE meter = ?", tables[i]), both);
    }
    database_execute(database, "UPDATE aliases SET meter = ? WHERE meter = ?", both);
}
