#include "ledger/omissions.h"

#include "ledger/private.h"

Omissions ledger_omissions(Ledger *ledger, Arena *arena)
{
    static const char sql[] = "SELECT meter, model, cluster, item, method, since, currency, time_zone, message"
                              " FROM omissions ORDER BY since, cluster, item, method";
    Omissions omissions = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, NULL);
    while (rows_next(&rows)) {
        Omission *omission = ARRAY_PUSH(&omissions);
        omission->biller = rows_copy(&rows, arena);
        omission->model = rows_copy(&rows, arena);
        omission->cluster = rows_copy(&rows, arena);
        omission->item = rows_copy(&rows, arena);
        omission->method = rows_copy(&rows, arena);
        omission->since = rows_integer(&rows);
        omission->currency = rows_copy(&rows, arena);
        omission->time_zone = rows_copy(&rows, arena);
        omission->message = rows_copy(&rows, arena);
    }
    return omissions;
}

void ledger_save_omissions(Ledger *ledger, const char *biller, const Omissions *omissions)
{
    database_execute(&ledger->database, "DELETE FROM omissions WHERE meter = ?", ARGUMENTS(TEXT(biller)));
    AUTO(batch_done) Batch batch = {.database = &ledger->database, .table = "omissions"};
    ARRAY_FOREACH (omission, omissions)
        batch_add(&batch, ARGUMENTS(TEXT(biller), TEXT(omission->model), TEXT(omission->cluster), TEXT(omission->item),
                                    TEXT(omission->method), INTEGER(omission->since), TEXT(omission->currency),
                                    TEXT(omission->time_zone), TEXT(omission->message)));
}
