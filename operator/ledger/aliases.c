#include "ledger/aliases.h"

#include "base/text.h"
#include "ledger/private.h"

static const char *const ALIAS_KINDS[] = {[ALIAS_CLUSTER] = "cluster", [ALIAS_KEY] = "key"};

Aliases ledger_aliases(Ledger *ledger, const char *biller, Arena *arena)
{
    static const char sql[] = "SELECT kind, name, former, end_hour FROM aliases WHERE meter = ?";
    Aliases aliases = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(TEXT(biller)));
    while (rows_next(&rows)) {
        Alias *alias = ARRAY_PUSH(&aliases);
        alias->kind = text_equal(rows_text(&rows), ALIAS_KINDS[ALIAS_KEY]) ? ALIAS_KEY : ALIAS_CLUSTER;
        alias->name = rows_copy(&rows, arena);
        alias->former = rows_copy(&rows, arena);
        alias->end_hour = rows_integer(&rows);
    }
    return aliases;
}

void ledger_add_alias(Ledger *ledger, const char *biller, const Alias *alias)
{
    database_execute(&ledger->database, "INSERT INTO aliases VALUES (?, ?, ?, ?, ?)",
                     ARGUMENTS(TEXT(biller), TEXT(ALIAS_KINDS[alias->kind]), TEXT(alias->name), TEXT(alias->former),
                               INTEGER(alias->end_hour)));
}
