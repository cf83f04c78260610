#include "prom/promql.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "prom/token.h"

static const char *const AGGREGATIONS[] = {"sum",     "min",          "max",    "avg",         "group",
                                           "count",   "count_values", "stddev", "stdvar",      "topk",
                                           "bottomk", "quantile",     "limitk", "limit_ratio", NULL};
static const char *const LABEL_LISTS[] = {"by", "without", "on", "ignoring", "group_left", "group_right", NULL};
static const char *const KEYWORDS[] = {"and", "or", "unless", "atan2", "bool", "offset", "inf", "nan", NULL};

static bool is_word(Token token, const char *word)
{
    size_t length = (size_t)(token.end - token.start);
    return token.kind == TOKEN_WORD && length == strlen(word) && strncasecmp(token.start, word, length) == 0;
}

static bool is_one_of(Token token, const char *const *words)
{
    while (*words && !is_word(token, *words))
        words++;
    return *words != NULL;
}

static int fail_at(const char *query, const char *at, const char *what, Error *error)
{
    int line = 1, column = 1;
    for (; query < at; query++) {
        line += *query == '\n';
        column = *query == '\n' ? 1 : column + 1;
    }
    return error_set(error, ERROR_INVALID, "the %c at line %d, column %d %s", *at, line, column, what);
}

int promql_check(const char *query, Error *error)
{
    static const char opening[] = "([{", closing[] = ")]}";
    const char *open[PROMQL_DEPTH_LIMIT];
    size_t depth = 0;
    if (token_scan(query).kind == TOKEN_END)
        return error_set(error, ERROR_INVALID, "the expression is empty");
    for (Token token = token_scan(query); token.kind != TOKEN_END; token = token_scan(token.end)) {
        if (token.kind == TOKEN_UNCLOSED)
            return fail_at(query, token.start, "is never closed", error);
        if (token_is_symbol(token, opening)) {
            if (depth == COUNT_OF(open))
                return fail_at(query, token.start, "is nested too deeply", error);
            open[depth++] = token.start;
        } else if (token_is_symbol(token, closing)) {
            if (!depth || *open[--depth] != opening[strchr(closing, *token.start) - closing])
                return fail_at(query, token.start, "closes nothing", error);
        }
    }
    return depth ? fail_at(query, open[depth - 1], "is never closed", error) : 0;
}

static Token skip_to(Token token, const char *symbol)
{
    while (token.kind != TOKEN_END && !token_is_symbol(token, symbol))
        token = token_scan(token.end);
    return token;
}

static bool names_a_metric(Token word, Token next)
{
    bool aggregates = is_one_of(word, AGGREGATIONS) && (is_word(next, "by") || is_word(next, "without"));
    return word.kind == TOKEN_WORD && !token_is_symbol(next, "(") && !aggregates && !is_one_of(word, KEYWORDS) &&
           !is_one_of(word, LABEL_LISTS);
}

int promql_metrics(const char *query, int (*visit)(void *context, const PromqlMetric *metric, Error *error),
                   void *context, Error *error)
{
    Token previous = {0};
    for (Token token = token_scan(query); token.kind != TOKEN_END; previous = token, token = token_scan(token.end)) {
        Token next = token_scan(token.end);
        if (token_is_symbol(token, "{[")) {
            token = skip_to(token, *token.start == '{' ? "}" : "]");
        } else if (is_one_of(token, LABEL_LISTS) && token_is_symbol(next, "(")) {
            token = skip_to(next, ")");
        } else if (names_a_metric(token, next)) {
            AUTO(buffer_done) Buffer name = {0};
            buffer_append(&name, token.start, (size_t)(token.end - token.start));
            if (token_is_symbol(next, "{") && token_is_symbol(token_scan(next.end), "}")) {
                token.end = token_scan(next.end).end;
                next = token_scan(token.end);
            }
            PromqlMetric metric = {name.data, (size_t)(token.start - query), (size_t)(token.end - query),
                                   .bare = !token_is_symbol(next, "{[@") && !is_word(next, "offset"),
                                   .after_group = is_word(previous, "group_left") || is_word(previous, "group_right")};
            if (visit(context, &metric, error) < 0)
                return -1;
        }
    }
    return 0;
}

/* A rule may record a scalar, but its name stands for a vector. An expression is a scalar if, outside the arguments of
 * the functions that give one, it holds only numbers and operators. */
static bool is_scalar(const char *expression)
{
    static const char *const scalar_functions[] = {"scalar", "time", "pi", NULL};
    int depth = 0; /* of parentheses within such a call */
    bool calling = false;
    for (Token token = token_scan(expression); token.kind != TOKEN_END; token = token_scan(token.end)) {
        if (calling) {
            depth += token_is_symbol(token, "(") - token_is_symbol(token, ")");
            calling = depth > 0;
        } else if (is_one_of(token, scalar_functions) && token_is_symbol(token_scan(token.end), "(")) {
            calling = true;
        } else if (token_is_symbol(token, "{") || (token.kind == TOKEN_WORD && !is_one_of(token, KEYWORDS))) {
            return false;
        }
    }
    return true;
}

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

static int expand_metric(void *context, const PromqlMetric *metric, Error *error)
{
    Expansion *outer = context;
    const char *expression = metric->bare ? pairs_get(outer->records, metric->name) : NULL;
    for (const Expansion *within = outer; within; within = within->outer)
        if (text_equal(within->record, metric->name))
            return 0;
    if (!expression)
        return 0;

    buffer_append(outer->out, outer->text + outer->copied, metric->start - outer->copied);
    outer->copied = metric->end;
    /* Straight after group_left, a parenthesis would be read as a list of labels. */
    if (metric->after_group)
        buffer_add(outer->out, "() ");
    buffer_add(outer->out, is_scalar(expression) ? "vector(" : "(");
    Expansion inner = {outer, metric->name, expression, 0, outer->depth + 1, outer->records, outer->out};
    if (expand(&inner, error) < 0)
        return -1;
    /* A comment runs to the end of its line. */
    buffer_add(outer->out, strchr(expression, '#') ? "\n)" : ")");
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

typedef struct {
    const Pairs *records;
    Pairs *needed;
} Needs;

static int note_need(void *context, const PromqlMetric *metric, Error *error)
{
    (void)error;
    const Needs *needs = context;
    ARRAY_FOREACH (record, needs->records)
        if (metric->bare && text_equal(record->name, metric->name) && !pairs_get(needs->needed, record->name))
            *ARRAY_PUSH(needs->needed) = *record;
    return 0;
}

void promql_needs(const char *query, const Pairs *records, Pairs *needed)
{
    Needs needs = {records, needed};
    size_t next = needed->count;
    promql_metrics(query, note_need, &needs, NULL);
    for (; next < needed->count; next++)
        promql_metrics(needed->items[next].value, note_need, &needs, NULL);
}
