#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

void alloc_failed(void)
{
    (void)fputs("out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (!memory)
        alloc_failed();
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

void *alloc_take(void *pointer)
{
    void *taken = NULL;
    memcpy(&taken, pointer, sizeof taken);
    memset(pointer, 0, sizeof taken);
    return taken;
}

void freep(void *pointer)
{
    free(alloc_take(pointer));
}
