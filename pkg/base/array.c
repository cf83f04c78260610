#include "base/array.h"

#include <string.h>

/* Every ARRAY has this layout. It is copied in and out, because C lets no other struct type alias it. */
typedef ARRAY(char) AnyArray;

void *array_push(void *array, size_t item_size)
{
    AnyArray any;
    memcpy(&any, array, sizeof any);
    if (any.count >= any.capacity) {
        any.capacity = any.count ? any.count * 2 : 4;
        any.items = xrealloc(any.items, any.capacity, item_size);
    }
    void *item = memset(any.items + any.count++ * item_size, 0, item_size);
    memcpy(array, &any, sizeof any);
    return item;
}

void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

void array_done(void *array)
{
    freep(array);
    memset(array, 0, sizeof(AnyArray));
}

bool strings_contain(const Strings *strings, const char *wanted)
{
    ARRAY_FOREACH (text, strings)
        if (strcmp(*text, wanted) == 0)
            return true;
    return false;
}

void strings_add_once(Strings *strings, const char *text)
{
    if (!strings_contain(strings, text))
        *ARRAY_PUSH(strings) = text;
}

int strings_compare(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
