/* A short list of names with values: labels, headers, parameters. It owns none of the text. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    const char *name, *value;
} Pair;

typedef ARRAY(Pair) Pairs;

/* The value, or NULL. */
const char *pairs_get(const Pairs *pairs, const char *name);
void pairs_sort(Pairs *pairs);
/* The list and its text, all in the arena. */
Pairs pairs_copy(const Pairs *pairs, Arena *arena);
