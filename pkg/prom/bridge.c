#include "prom/bridge.h"

#include "base/text.h"
#include "prom/selectors.h"
#include "prom/token.h"

static bool ends_in_bare_group(const char *text, const char *end)
{
    Token last = {0};
    for (Token token = token_scan(text); token.start < end; token = token_scan(token.end))
        last = token;
    return token_is_group(last);
}

/* timestamp() gives a sample's own time only for a plain selector, and the query's time for anything else. */
static bool ends_in_timestamp(const char *text, const char *end)
{
    bool named = false, opened = false;
    for (Token token = token_scan(text); token.start < end; token = token_scan(token.end)) {
        opened = token_is_symbol(token, "(");
        named = opened ? named : token_is_word(token, "timestamp");
    }
    return named && opened;
}

void promql_bridge(const char *query, const char *window, const Pairs *records, Buffer *out)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    const char *copied = query;
    ARRAY_FOREACH (selector, &selectors) {
        const char *start = query + selector->start;
        if (selector->timed || text_equal(selector->metric, "up") || pairs_get(records, selector->metric) ||
            ends_in_timestamp(copied, start))
            continue;
        const char *series = arena_strndup(&arena, start, selector->end - selector->start);
        buffer_append(out, copied, (size_t)(start - copied));
        buffer_printf(out,
                      "%s(%s or last_over_time(%s[%s]) and on (job, instance) (last_over_time(up[%s]) unless up == 1))",
                      ends_in_bare_group(copied, start) ? "() " : "", series, series, window, window);
        copied = query + selector->end;
    }
    buffer_add(out, copied);
}
