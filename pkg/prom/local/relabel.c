#include "prom/local/relabel.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { PATTERN_LIMIT = 256 };

#define QUANTIFIERS "*+?"

static bool is_printable(const char *text)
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

/* Atoms, groups and alternatives, with at most one quantifier each. Both match the same values with those. */
static bool is_plain(const char *pattern)
{
    if (strlen(pattern) > PATTERN_LIMIT || strpbrk(pattern, "\\{}") || !is_printable(pattern))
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
static bool captures_alike(const char *pattern)
{
    if (*pattern != '(' || strchr(pattern, '|') || strchr(pattern + 1, '('))
        return false;
    int quantified = 0;
    const char *at = pattern + 1;
    for (const char *end; (end = pass_atom(at)); at = end + (strchr(QUANTIFIERS, *end) != NULL))
        quantified += strchr(QUANTIFIERS, *end) != NULL;
    return quantified <= 1 && at[1] != '?';
}

bool relabel_is_known(const char *pattern, const char *replacement)
{
    /* $1x would name the group "1x". */
    for (const char *at = replacement; (at = strchr(at, '$')); at++)
        if (at[1] != '1' || isalnum((unsigned char)at[2]) || at[2] == '_')
            return false;
    return is_plain(pattern) && is_printable(replacement) && (!strchr(replacement, '$') || captures_alike(pattern));
}

void relabel_init(Relabel *relabel, const char *pattern, const char *replacement)
{
    AUTO(buffer_done) Buffer anchored = {0};
    buffer_printf(&anchored, "^(%s)$", pattern);
    *relabel = (Relabel){replacement, .takes_all = text_equal(pattern, "(.+)")};
    relabel->compiled = !relabel->takes_all && regcomp(&relabel->regex, anchored.data, REG_EXTENDED) == 0;
}

RelabelOutcome relabel_apply(const Relabel *relabel, const char *value, Buffer *out)
{
    /* Servers differ on whether a dot is a line break, and to the C library it is a byte. */
    if (relabel->takes_all ? strchr(value, '\n') != NULL : !relabel->compiled || !is_printable(value))
        return RELABEL_UNSURE;
    regmatch_t spans[3] = {[2] = {0, (regoff_t)strlen(value)}};
    size_t wanted = strchr(relabel->replacement, '$') ? COUNT_OF(spans) : 0;
    int code = relabel->takes_all ? (*value ? 0 : REG_NOMATCH) : regexec(&relabel->regex, value, wanted, spans, 0);
    if (code)
        return code == REG_NOMATCH ? RELABEL_NO_MATCH : RELABEL_UNSURE;

    const char *rest = relabel->replacement;
    for (const char *reference; (reference = strchr(rest, '$')); rest = reference + 2) {
        buffer_append(out, rest, (size_t)(reference - rest));
        buffer_append(out, value + spans[2].rm_so, (size_t)(spans[2].rm_eo - spans[2].rm_so));
    }
    buffer_add(out, rest);
    return RELABEL_MATCH;
}

void relabel_done(Relabel *relabel)
{
    if (relabel->compiled)
        regfree(&relabel->regex);
}
