#include "slark/render/rivals.h"

#include "base/text.h"

#define HELD "the hand-written ConfigMap %s holds %s \"%s\"; before you delete it, see Migrating in docs/slark.md"

void rivals_add(Rivals *rivals, const char *namespace, const char *name, const SlarkConfig *config)
{
    char *holder = arena_printf(&rivals->arena, "%s/%s", namespace, name);
    ARRAY_FOREACH (key, &config->keys)
        map_entry(&rivals->keys, *key)->value = holder;
    ARRAY_FOREACH (category, &config->categories)
        map_entry(&rivals->categories, *category)->value = holder;
}

const char *rivals_find(const Rivals *rivals, const Strings *keys, const char *category, Arena *arena)
{
    ARRAY_FOREACH (key, keys) {
        const char *holder = map_get(&rivals->keys, *key);
        if (holder)
            return arena_printf(arena, HELD, holder, "item", *key);
    }
    const char *holder = text_empty(category) ? NULL : map_get(&rivals->categories, category);
    return holder ? arena_printf(arena, HELD, holder, "the name", category) : NULL;
}

void rivals_done(Rivals *rivals)
{
    map_done(&rivals->keys);
    map_done(&rivals->categories);
    arena_done(&rivals->arena);
}
