#include "base/map.h"

#include <string.h>

#define uthash_fatal(message) alloc_failed()
#define HASH_FUNCTION HASH_SFH
#include <uthash.h>

/* The chain length at which the table doubles. Each link is a cache miss, and uthash's own 10 allows too many. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 6U

typedef struct MapNode {
    MapEntry entry; /* first, so that an entry is also its node */
    UT_hash_handle hh;
    char key[];
} MapNode;

static MapNode *find(const Map *map, const char *key)
{
    MapNode *node = NULL;
    HASH_FIND_STR(map->head, key, node);
    return node;
}

void *map_get(const Map *map, const char *key)
{
    MapNode *node = find(map, key);
    return node ? node->entry.value : NULL;
}

bool map_has(const Map *map, const char *key)
{
    return find(map, key) != NULL;
}

MapEntry *map_entry(Map *map, const char *key)
{
    size_t length = strlen(key);
    unsigned hash = 0;
    MapNode *node = NULL;
    HASH_VALUE(key, length, hash);
    HASH_FIND_BYHASHVALUE(hh, map->head, key, length, hash, node);
    if (!node) {
        node = xcalloc(1, sizeof *node + length + 1);
        node->entry.key = memcpy(node->key, key, length + 1);
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, map->head, node->key, length, hash, node);
    }
    return &node->entry;
}

void *map_value(Map *map, const char *key, size_t size)
{
    MapEntry *entry = map_entry(map, key);
    return entry->value = entry->value ? entry->value : xcalloc(1, size);
}

void map_drop(Map *map, MapEntry *entry)
{
    MapNode *node = (MapNode *)entry;
    HASH_DEL(map->head, node);
    free(node);
}

const char *map_intern(Map *copies, const char *text, Arena *arena)
{
    MapEntry *entry = map_entry(copies, text);
    if (!entry->value)
        entry->value = arena_strndup(arena, text, strlen(text));
    return entry->value;
}

void *map_remove(Map *map, const char *key)
{
    MapNode *node = find(map, key);
    if (!node)
        return NULL;
    void *value = node->entry.value;
    map_drop(map, &node->entry);
    return value;
}

uint32_t map_hash(const char *key)
{
    unsigned hash = 0;
    HASH_VALUE(key, strlen(key), hash);
    return hash;
}

size_t map_count(const Map *map)
{
    return HASH_COUNT(map->head);
}

MapEntry *map_first(const Map *map)
{
    return (MapEntry *)map->head;
}

MapEntry *map_next(const MapEntry *entry)
{
    return ((const MapNode *)entry)->hh.next;
}

void map_done(Map *map)
{
    MapNode *node = map->head;
    HASH_CLEAR(hh, map->head);
    while (node) {
        MapNode *next = node->hh.next;
        free(node);
        node = next;
    }
}

void map_done_values(Map *map)
{
    MAP_FOREACH (entry, map)
        free(entry->value);
    map_done(map);
}

const char *map_least_key(const Map *map)
{
    const char *least = NULL;
    MAP_FOREACH (entry, map)
        least = !least || strcmp(entry->key, least) < 0 ? entry->key : least;
    return least;
}

Strings map_sorted_keys(const Map *map)
{
    Strings keys = {0};
    MAP_FOREACH (entry, map)
        *ARRAY_PUSH(&keys) = entry->key;
    ARRAY_SORT(&keys, strings_compare);
    return keys;
}
