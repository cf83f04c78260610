#include "ledger/tenures.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/private.h"

Tenures ledger_tenures(Ledger *ledger, const Strings *models, Arena *arena)
{
    AUTO(buffer_done) Buffer sql = {0};
    AUTO(array_done) ARRAY(Value) arguments = {0};
    buffer_add(&sql, "SELECT cluster, meter, model, heir, terms, MIN(start), MAX(start) FROM hours"
                     " WHERE heir <> '' OR model NOT IN (''");
    for (size_t i = 0; i < models->count && i < BATCH_VALUES; i++) {
        buffer_add(&sql, ",?");
        *ARRAY_PUSH(&arguments) = TEXT(models->items[i]);
    }
    ARRAY_PUSH(&arguments);
    buffer_add(&sql, ") GROUP BY cluster, meter, model, heir, terms");

    Tenures tenures = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql.data, arguments.items);
    while (rows_next(&rows)) {
        Tenure *tenure = ARRAY_PUSH(&tenures);
        tenure->cluster = rows_copy(&rows, arena);
        tenure->biller = rows_copy(&rows, arena);
        tenure->opener = rows_copy(&rows, arena);
        tenure->model = text_or(rows_copy(&rows, arena), tenure->opener);
        tenure->terms = rows_integer(&rows);
        tenure->from = rows_integer(&rows);
        tenure->to = rows_integer(&rows) + HOUR;
    }
    return tenures;
}

void ledger_transfer(Ledger *ledger, const Tenure *tenure, const char *model)
{
    changes_note(ledger, tenure->from, tenure->to);
    database_execute(&ledger->database,
                     "UPDATE hours SET heir = ? WHERE start >= ? AND start < ? AND cluster = ? AND meter = ?"
                     " AND model = ? AND heir = ? AND terms = ?",
                     ARGUMENTS(heir_of(tenure->opener, model), INTEGER(tenure->from), INTEGER(tenure->to),
                               TEXT(tenure->cluster), TEXT(tenure->biller), TEXT(tenure->opener),
                               heir_of(tenure->opener, tenure->model), INTEGER(tenure->terms)));
}
