/* The series selectors of a query, taken apart. Pure. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    const char *label; /* unquoted */
    const char *text;  /* resource=~"a|b" */
    bool names_values; /* it asks for certain values, rather than ruling some out */
} Matcher;

typedef struct {
    const char *metric; /* a name, {"a.b"} or {__name__=~"a|b"} */
    Strings names;      /* those that `metric` spells out */
    bool open;          /* `metric` is a pattern that may match other names too */
    ARRAY(Matcher) matchers;
} Selector;

typedef ARRAY(Selector) Selectors;

/* Those that name a metric, in order. All of the result lies in the arena. */
Selectors selectors_of(const char *query, Arena *arena);
/* The selector with only its first `count` matchers. */
const char *selector_text(const Selector *selector, size_t count, Arena *arena);
