/* A hash map from text to pointers, iterated in insertion order. It copies its keys and does not own its values.
 * The zero value is empty. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    const char *key;
    void *value;
} MapEntry;

typedef struct {
    struct MapNode *head;
} Map;

/* The entry must not be removed inside the loop. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `entry` is a declared name
#define MAP_FOREACH(entry, map) for (MapEntry *entry = map_first(map); entry; entry = map_next(entry))

/* The value, or NULL. */
void *map_get(const Map *map, const char *key);
bool map_has(const Map *map, const char *key);
/* The key's entry, added with a NULL value if it is new. Entries never move. */
MapEntry *map_entry(Map *map, const char *key) __attribute__((returns_nonnull));
/* The key's value, which is `size` zeroed bytes if it is new. For map_done_values(). */
void *map_value(Map *map, const char *key, size_t size) __attribute__((returns_nonnull));
/* A copy of the text in the arena, which is the same one each time. The map only remembers the copies. */
const char *map_intern(Map *copies, const char *text, Arena *arena) __attribute__((returns_nonnull));
/* Removes the key and returns its value, or NULL. */
void *map_remove(Map *map, const char *key);
/* Removes an entry of the map, without looking it up. */
void map_drop(Map *map, MapEntry *entry);
/* The same in every run. */
uint32_t map_hash(const char *key);
size_t map_count(const Map *map);
/* The first by strcmp(), or NULL: an example that does not depend on the order of insertion. */
const char *map_least_key(const Map *map);
/* Borrowed, in the order of strcmp(). The caller calls array_done(). */
Strings map_sorted_keys(const Map *map);
MapEntry *map_first(const Map *map);
MapEntry *map_next(const MapEntry *entry);

void map_done(Map *map);
/* As map_done, for a map whose values are malloc'ed. */
void map_done_values(Map *map);
