#include "ledger/enforcements.h"

#include "ledger/private.h"

int64_t ledger_enforced_until(Ledger *ledger, const char *cluster)
{
    return database_integer(&ledger->database, "SELECT end_hour FROM enforcements WHERE cluster = ?",
                            ARGUMENTS(TEXT(cluster)));
}

void ledger_save_enforcement(Ledger *ledger, const char *cluster, int64_t end_hour)
{
    database_execute(
        &ledger->database,
        "INSERT INTO enforcements VALUES (?, ?) ON CONFLICT (cluster) DO UPDATE SET end_hour = excluded.end_hour",
        ARGUMENTS(TEXT(cluster), INTEGER(end_hour)));
}
