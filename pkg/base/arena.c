#include "base/arena.h"

#include <stdalign.h>
#include <string.h>

#include "base/buffer.h"

enum { FIRST_BLOCK = 512, LARGEST_BLOCK = 64 * 1024 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} ArenaBlock;

static void *reserve(Arena *arena, size_t size, size_t alignment)
{
    ArenaBlock *block = arena->blocks;
    size_t start = block ? (block->used + alignment - 1) / alignment * alignment : 0;
    if (!block || start + size > block->size) {
        size_t grown = !block ? FIRST_BLOCK : block->size < LARGEST_BLOCK ? block->size * 2 : LARGEST_BLOCK;
        size_t capacity = size > grown ? size : grown;
        block = xcalloc(1, sizeof *block + capacity);
        block->next = arena->blocks;
        block->size = capacity;
        arena->blocks = block;
        arena->size += capacity;
        start = 0;
    }
    block->used = start + size;
    return block->bytes + start;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        alloc_failed();
    return reserve(arena, count * size, alignof(max_align_t));
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    return memcpy(reserve(arena, length + 1, 1), text, length);
}

char *arena_strdup(Arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    AUTO(buffer_done) Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_strndup(arena, buffer_text(&text), text.length);
}

void arena_done(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->size = 0;
}
