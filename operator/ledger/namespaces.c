#include "ledger/namespaces.h"

#include "ledger/private.h"

const char *ledger_project(Ledger *ledger, const char *biller, const char *namespace, Arena *arena)
{
    static const char sql[] = "SELECT project FROM namespaces WHERE meter = ? AND name = ?";
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(TEXT(biller), TEXT(namespace)));
    return rows_next(&rows) ? rows_copy(&rows, arena) : "";
}

void ledger_save_project(Ledger *ledger, const char *biller, const char *namespace, const char *project)
{
    database_execute(&ledger->database,
                     "INSERT INTO namespaces VALUES (?, ?, ?)"
                     " ON CONFLICT (meter, name) DO UPDATE SET project = excluded.project",
                     ARGUMENTS(TEXT(biller), TEXT(namespace), TEXT(project)));
}
