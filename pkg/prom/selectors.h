/* The series selectors of a query, taken apart. Pure. */
#pragma once

#include <stdint.h>

#include "prom/matchers.h"

typedef struct {
    size_t start, end;  /* its bytes in the query, up to any range */
    const char *metric; /* a name, {"a.b"} or {__name__=~"a|b"} */
    Strings names;      /* those that `metric` spells out */
    bool open;          /* `metric` is a pattern that may match other names too */
    Matcher naming;     /* that `metric` stands for */
    Matchers matchers;
    bool timed;           /* a range, an offset or @ follows */
    int64_t range;        /* seconds; 0 unless a plain duration in brackets follows. That of a subquery is none */
    const char *function; /* that is given the range; "" without one */
} Selector;

typedef ARRAY(Selector) Selectors;

/* Those that name a metric, in order. All of the result lies in the arena. */
Selectors selectors_of(const char *query, Arena *arena);
/* Does it take in the metric of this name? Where only RE2 could tell, the answer errs towards yes. */
bool selector_reads(const Selector *selector, const char *name);
/* How many times it is on the right of an `unless`. If that is odd, its series only take others away. */
int selector_negations(const Selector *selector, const char *query);
/* The selector with only its first `count` matchers. */
const char *selector_text(const Selector *selector, size_t count, Arena *arena);
