/* A typed, growable array. The zero value is empty.
 *
 *     AUTO(array_done) ARRAY(Point) points = {0};
 *     *ARRAY_PUSH(&points) = (Point){1, 2};
 *     ARRAY_FOREACH (point, &points)
 *         draw(point);
 *
 * A push may move the items. An array whose items lie in an arena has capacity 0, and is neither pushed to nor done. */
#pragma once

#include "base/alloc.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a declared name
#define ARRAY(Type)             \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/* `item` points to each element in turn. */
#define ARRAY_FOREACH(item, array) \
    for (__typeof__(&*(array)->items) item = (array)->items; item && item < (array)->items + (array)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* Appends a zeroed element and returns its address. */
#define ARRAY_PUSH(array) ((__typeof__((array)->items))array_push(array, sizeof *(array)->items))

#define ARRAY_SORT(array, compare) array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

typedef ARRAY(const char *) Strings;

void *array_push(void *array, size_t item_size) __attribute__((returns_nonnull));
void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));
/* Releases the array, not what its elements point to. */
void array_done(void *array);

bool strings_contain(const Strings *strings, const char *wanted);
/* Appends the text itself, not a copy, unless an equal one is there. */
void strings_add_once(Strings *strings, const char *text);
/* For ARRAY_SORT of Strings. */
int strings_compare(const void *left, const void *right);

/* Sets `copy` to the elements of `array`, with its items in the arena (base/arena.h). */
#define ARRAY_COPY(copy, array, arena)                                             \
    do {                                                                           \
        (copy)->items = arena_alloc(arena, (array)->count, sizeof *(copy)->items); \
        (copy)->count = (copy)->capacity = 0;                                      \
        ARRAY_FOREACH (element, array)                                             \
            (copy)->items[(copy)->count++] = *element;                             \
    } while (0)
