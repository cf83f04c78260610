#include "report/rights.h"

#include "base/text.h"

bool column_grants(ColumnKind kind)
{
    return kind == COLUMN_PROJECT || kind == COLUMN_NAMESPACE || kind == COLUMN_DIMENSION;
}

bool condition_names_rights(const Condition *condition)
{
    return column_grants(condition->column.kind) && !condition->parts.count;
}

const char *right_name(const char *column, const char *value, Arena *arena)
{
    return text_empty(value) ? NULL : arena_printf(arena, "%s=%s", column, value);
}

/* Spells the account's name number `index`, of the dimensions' count plus 2. Returns false if its value is empty. */
static bool spell(const Account *account, const Pairs *dimensions, size_t index, Buffer *name)
{
    bool is_dimension = index > 0 && index <= dimensions->count;
    const Pair pair = is_dimension ? dimensions->items[index - 1]
                      : index      ? (Pair){"namespace", account->namespace}
                                   : (Pair){"project", account->project};
    buffer_truncate(name, 0);
    buffer_add(name, is_dimension ? "dim:" : "");
    buffer_add(name, pair.name);
    buffer_add_char(name, '=');
    buffer_add(name, text_or(pair.value, ""));
    return !text_empty(pair.value);
}

void rights_of_account(const Account *account, const Pairs *dimensions, Arena *arena, Strings *names)
{
    AUTO(buffer_done) Buffer name = {0};
    for (size_t i = 0; i < dimensions->count + 2; i++)
        if (spell(account, dimensions, i, &name))
            *ARRAY_PUSH(names) = arena_strdup(arena, name.data);
}

bool rights_cover(const Map *rights, const Account *account, const Pairs *dimensions, Buffer *scratch)
{
    for (size_t i = 0; i < dimensions->count + 2; i++)
        if (spell(account, dimensions, i, scratch) && map_has(rights, scratch->data))
            return true;
    return false;
}
