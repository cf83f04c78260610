#include "prom/posix.h"

#include <regex.h>
#include <string.h>

#include "base/buffer.h"

enum { PATTERN_LIMIT = 256 };

#define QUANTIFIERS "*+?"

bool posix_is_printable(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

/* The end of the character, dot or bracket expression at `at`; NULL for one that the two read differently. */
static const char *pass_atom(const char *at)
{
    if (*at != '[')
        return *at && !strchr(QUANTIFIERS "()|^$]", *at) ? at + 1 : NULL;
    const char *first = at + 1 + (at[1] == '^'), *close = strchr(first, ']');
    for (at = first; close && at < close; at++)
        if (*at == '[' && strchr(":.=", at[1]))
            return NULL;
    return close && close > first ? close + 1 : NULL;
}

bool posix_matches_alike(const char *pattern)
{
    if (strlen(pattern) > PATTERN_LIMIT || strpbrk(pattern, "\\{}") || !posix_is_printable(pattern))
        return false;
    int depth = 0;
    for (const char *at = pattern; *at;) {
        depth += (*at == '(') - (*at == ')');
        if (*at == '(' || *at == '|') {
            at++;
        } else if (*at == ')') {
            /* A repeated group can take the C library exponential time. */
            at += at[1] == '?' ? 2 : 1;
        } else if ((at = pass_atom(at))) {
            at += *at && strchr(QUANTIFIERS, *at);
        }
        if (!at || depth < 0)
            return false;
    }
    return depth == 0;
}

/* RE2 prefers the first way to match, and POSIX the longest. They capture the same if the only group begins the
 * pattern, and has one atom at most whose length can vary. */
bool posix_captures_alike(const char *pattern)
{
    if (*pattern != '(' || strchr(pattern, '|') || strchr(pattern + 1, '('))
        return false;
    int quantified = 0;
    const char *at = pattern + 1;
    for (const char *end; (end = pass_atom(at)); at = end + (strchr(QUANTIFIERS, *end) != NULL))
        quantified += strchr(QUANTIFIERS, *end) != NULL;
    return quantified <= 1 && at[1] != '?';
}

bool posix_matches(const char *pattern, const char *text)
{
    AUTO(buffer_done) Buffer whole = {0};
    buffer_printf(&whole, "^(%s)$", pattern);
    regex_t compiled;
    if (regcomp(&compiled, whole.data, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}
