/* Memory that is released all at once: a decoded resource, one pass of a controller. The zero value is empty. */
#pragma once

#include "base/alloc.h"

typedef struct {
    struct ArenaBlock *blocks;
    size_t size; /* bytes that it holds, used or not */
} Arena;

/* Zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* NULL stays NULL. */
char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_printf(Arena *arena, const char *format, ...) PRINTF(2, 3) __attribute__((returns_nonnull));
void arena_done(Arena *arena);
