/* The names under which charges are granted: project=P, namespace=N and dim:NAME=V. An empty value has none. Pure. */
#pragma once

#include "base/buffer.h"
#include "base/pairs.h"
#include "ledger/format/usage.h"
#include "report/query.h"

/* Are charges granted by the values of such a column? */
bool column_grants(ColumnKind kind);
/* Does it select by whole values of such a column, and by nothing else? */
bool condition_names_rights(const Condition *condition);
/* `column` is a title, such as "dim:team". NULL for an empty value. */
const char *right_name(const char *column, const char *value, Arena *arena);
/* Appends the names that the account's charges bear: its project's, its dimensions' and its namespace's. */
void rights_of_account(const Account *account, const Pairs *dimensions, Arena *arena, Strings *names);
/* Is one of those names among the keys of `rights`? */
bool rights_cover(const Map *rights, const Account *account, const Pairs *dimensions, Buffer *scratch);
