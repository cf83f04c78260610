#include "billing/plan/identity.h"

#include "base/text.h"

int64_t aliases_end(const Aliases *aliases, AliasKind kind, const char *name, const char *stored)
{
    int64_t end = text_equal(name, stored) ? INT64_MAX : 0;
    ARRAY_FOREACH (alias, aliases)
        if (alias->kind == kind && alias->end_hour > end && text_equal(alias->name, name) &&
            text_equal(alias->former, stored))
            end = alias->end_hour;
    return end;
}

Aliases aliases_added_by(const Aliases *aliases, Alias rename)
{
    Aliases added = {0};
    ARRAY_FOREACH (alias, aliases)
        if (alias->kind == rename.kind && text_equal(alias->name, rename.former) &&
            aliases_end(aliases, rename.kind, rename.name, alias->former) < alias->end_hour)
            *ARRAY_PUSH(&added) = (Alias){rename.kind, rename.name, alias->former, alias->end_hour};
    *ARRAY_PUSH(&added) = rename;
    return added;
}

bool hour_is_of_cluster(const Hour *hour, const char *cluster, const Aliases *aliases)
{
    return hour->id.start < aliases_end(aliases, ALIAS_CLUSTER, cluster, hour->id.cluster);
}

Likeness hour_likeness(const Hour *hour, const char *item, const char *method, const char *key, const Aliases *aliases)
{
    if (key && text_equal(key, hour->id.key))
        return LIKENESS_KEY;
    bool named = text_equal(hour->item, item) && text_equal(hour->method, method);
    return named || (key && hour->id.start < aliases_end(aliases, ALIAS_KEY, key, hour->id.key)) ? LIKENESS_NAME
                                                                                                 : LIKENESS_NONE;
}
