/* Prometheus's regular expressions are RE2's, and the C library's are POSIX: where the two agree. Pure. */
#pragma once

#include <stdbool.h>

/* Only on such text do they agree: printable ASCII. */
bool posix_is_printable(const char *text);
/* Is it only atoms, groups and alternatives, with at most one quantifier each? */
bool posix_matches_alike(const char *pattern);
/* Of a pattern that matches alike: do both give its group the same text? */
bool posix_captures_alike(const char *pattern);
/* Against the whole text, as a matcher does. For a few texts: it compiles the pattern each time. */
bool posix_matches(const char *pattern, const char *text);
