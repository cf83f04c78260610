#include "prom/expand.h"

#include <string.h>

#include "base/text.h"
#include "prom/promql.h"
#include "prom/selectors.h"
#include "prom/token.h"

/* One expression being copied, and through `outer` those that it is being put into. */
typedef struct Expansion {
    const struct Expansion *outer;
    const char *record, *text;
    size_t copied;
    int depth;
    const Pairs *records;
    Buffer *out;
} Expansion;

static int expand(Expansion *expansion, Error *error);

/* label_replace() would take a $ in the value for a reference, and an escape could spell one. */
static bool can_filter_by(const Matcher *matcher)
{
    return !text_equal(matcher->label, "__name__") &&
           (strchr(matcher->comparison, '~') || !strpbrk(matcher->literal, "$\\"));
}

/* Takes in the matchers that follow the name. Returns the end of the selector, or NULL if no expression can stand
 * there. */
static const char *scan_replaceable(const char *at, Arena *arena, Matchers *matchers)
{
    Token next = token_scan(at);
    if (token_is_symbol(next, "{")) {
        next = token_scan(matchers_scan(next.end, arena, matchers));
        if (!token_is_symbol(next, "}"))
            return NULL;
        next = token_scan(at = next.end);
    }
    ARRAY_FOREACH (matcher, matchers)
        if (!can_filter_by(matcher))
            return NULL;
    return token_is_symbol(next, "{[@") || token_is_word(next, "offset") ? NULL : at;
}

/* PromQL has no matchers for an expression, so each becomes a join with a series that has the wanted value. A regular
 * expression first marks the series that it matches. */
#define MARK "slark_match"

static void open_filter(const Matcher *matcher, Buffer *out)
{
    buffer_add(out, strchr(matcher->comparison, '~') ? "label_replace(label_replace(" : "(");
}

static void close_filter(const Matcher *matcher, Buffer *out)
{
    const char *join = *matcher->comparison == '=' ? "and" : "unless";
    if (strchr(matcher->comparison, '~'))
        buffer_printf(out,
                      ", \"" MARK "\", \"1\", %s, %s) %s on (" MARK ") label_replace(vector(1), \"" MARK
                      "\", \"1\", \"\", \"\"), \"" MARK "\", \"\", \"\", \"\")",
                      matcher->quoted_label, matcher->literal, join);
    else
        buffer_printf(out, " %s on (%s) label_replace(vector(1), %s, %s, \"\", \"\"))", join, matcher_spelling(matcher),
                      matcher->quoted_label, matcher->literal);
}

static int expand_metric(void *context, const PromqlMetric *metric, Error *error)
{
    Expansion *outer = context;
    const char *expression = pairs_get(outer->records, metric->name);
    for (const Expansion *within = outer; within; within = within->outer)
        if (text_equal(within->record, metric->name))
            return 0;
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Matchers matchers = {0};
    const char *end = expression ? scan_replaceable(outer->text + metric->end, &arena, &matchers) : NULL;
    if (!end)
        return 0;

    buffer_append(outer->out, outer->text + outer->copied, metric->start - outer->copied);
    outer->copied = (size_t)(end - outer->text);
    /* Straight after group_left, a parenthesis would be read as a list of labels. */
    if (metric->after_group)
        buffer_add(outer->out, "() ");
    for (size_t i = matchers.count; i > 0; i--)
        open_filter(&matchers.items[i - 1], outer->out);
    /* A rule may record a scalar, but its name stands for a vector. */
    buffer_add(outer->out, promql_is_scalar(expression) ? "vector(" : "(");
    Expansion inner = {outer, metric->name, expression, 0, outer->depth + 1, outer->records, outer->out};
    if (expand(&inner, error) < 0)
        return -1;
    /* A comment runs to the end of its line. */
    buffer_add(outer->out, strchr(expression, '#') ? "\n)" : ")");
    ARRAY_FOREACH (matcher, &matchers)
        close_filter(matcher, outer->out);
    return 0;
}

static int check_limits(const Expansion *expansion, Error *error)
{
    if (expansion->out->length > PROMQL_EXPANSION_LIMIT || expansion->depth > PROMQL_DEPTH_LIMIT)
        return error_set(error, ERROR_TOO_LARGE, "with its records written out, the query is over %d KiB or %d levels",
                         PROMQL_EXPANSION_LIMIT / 1024, PROMQL_DEPTH_LIMIT);
    return 0;
}

static int expand(Expansion *expansion, Error *error)
{
    if (check_limits(expansion, error) < 0 || promql_metrics(expansion->text, expand_metric, expansion, error) < 0)
        return -1;
    buffer_add(expansion->out, expansion->text + expansion->copied);
    return check_limits(expansion, error);
}

int promql_expand(const char *query, const Pairs *records, Buffer *out, Error *error)
{
    return expand(&(Expansion){.text = query, .records = records, .out = out}, error);
}

static void note_needs(const char *query, const Pairs *records, Pairs *needed)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    ARRAY_FOREACH (selector, &selectors)
        ARRAY_FOREACH (record, records)
            if (selector_reads(selector, record->name) && !pairs_get(needed, record->name))
                *ARRAY_PUSH(needed) = *record;
}

void promql_needs(const char *query, const Pairs *records, Pairs *needed)
{
    size_t next = needed->count;
    note_needs(query, records, needed);
    for (; next < needed->count; next++)
        note_needs(needed->items[next].value, records, needed);
}
