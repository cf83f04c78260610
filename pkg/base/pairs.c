#include "base/pairs.h"

#include <string.h>

const char *pairs_get(const Pairs *pairs, const char *name)
{
    ARRAY_FOREACH (pair, pairs)
        if (strcmp(pair->name, name) == 0)
            return pair->value;
    return NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const Pair *)left)->name, ((const Pair *)right)->name);
}

void pairs_sort(Pairs *pairs)
{
    ARRAY_SORT(pairs, compare_names);
}

Pairs pairs_copy(const Pairs *pairs, Arena *arena)
{
    Pairs copy = {.items = arena_alloc(arena, pairs->count, sizeof(Pair))};
    ARRAY_FOREACH (pair, pairs)
        copy.items[copy.count++] = (Pair){arena_strdup(arena, pair->name), arena_strdup(arena, pair->value)};
    return copy;
}
