/* Label matchers: reading them, and adding them to every series selector of a query. Pure. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

/* A quoted metric name counts as a matcher of __name__. Escapes stay as they are written. */
typedef struct {
    const char *text;                 /* resource=~"a|b" */
    const char *label, *quoted_label; /* resource, and "resource" */
    const char *comparison;           /* =~ */
    const char *value, *literal;      /* a|b, and "a|b" */
} Matcher;

typedef ARRAY(Matcher) Matchers;

/* Appends the matchers that follow `at`, with their text in the arena, and returns where they and their commas end. */
const char *matchers_scan(const char *at, Arena *arena, Matchers *matchers);
/* Its label as it was written, with or without quotes. */
const char *matcher_spelling(const Matcher *matcher);
/* Does it ask for certain values, rather than rule some out? */
bool matcher_names_values(const Matcher *matcher);

/* Checks matchers as a person wrote them, with or without braces, and gives them in the form that promql_restrict()
 * takes: cluster="east", region!="". Blank text gives "". */
const char *matchers_normalise(const char *text, Arena *arena, Error *error);
/* Appends the query, with the matchers in each of its selectors. */
void promql_restrict(const char *query, const char *matchers, Buffer *out);
