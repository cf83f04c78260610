#include "slark/import/uses.h"

#include "base/text.h"
#include "prom/selectors.h"

void uses_add(Map *names, const char *query)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    ARRAY_FOREACH (selector, &selectors) {
        ARRAY_FOREACH (name, &selector->names)
            map_entry(names, *name);
        if (selector->open)
            map_entry(names, selector->metric);
    }
}

bool uses_is_pattern(const char *name)
{
    return *name == '{';
}

void uses_follow(Map *names, const Pairs *records)
{
    /* Entries are in order of insertion and never move, so the loop also visits those that it adds. */
    MAP_FOREACH (entry, names)
        ARRAY_FOREACH (record, records)
            if (text_equal(record->name, entry->key))
                uses_add(names, record->value);
}
