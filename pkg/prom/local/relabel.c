#include "prom/local/relabel.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "prom/posix.h"

bool relabel_is_known(const char *pattern, const char *replacement)
{
    /* $1x would name the group "1x". */
    for (const char *at = replacement; (at = strchr(at, '$')); at++)
        if (at[1] != '1' || isalnum((unsigned char)at[2]) || at[2] == '_')
            return false;
    return posix_matches_alike(pattern) && posix_is_printable(replacement) &&
           (!strchr(replacement, '$') || posix_captures_alike(pattern));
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
    if (relabel->takes_all ? strchr(value, '\n') != NULL : !relabel->compiled || !posix_is_printable(value))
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
