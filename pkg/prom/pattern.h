/* Private to pkg/prom: the metric names that a regular expression spells out. Pure. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    Strings names; /* each once, in the arena */
    bool open;     /* it may match others too */
} PatternNames;

/* Follows |, brackets and ?, so x_(a|b)|y.* gives x_a and x_b, and is open. So is one whose names would be many times
 * longer than itself. */
PatternNames pattern_names(const char *pattern, Arena *arena);
