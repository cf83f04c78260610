#include "prom/promql.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "prom/token.h"

static const char *const AGGREGATIONS[] = {"sum",     "min",          "max",    "avg",         "group",
                                           "count",   "count_values", "stddev", "stdvar",      "topk",
                                           "bottomk", "quantile",     "limitk", "limit_ratio", NULL};
static const char *const LABEL_LISTS[] = {"by", "without", "on", "ignoring", "group_left", "group_right", NULL};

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

/* After an operand these are operators or modifiers, of PromQL or MetricsQL. Anywhere else they could name a metric. */
static const char *const OPERATORS[] = {"and",      "or",      "unless", "atan2", "offset", "anchored",
                                        "smoothed", "default", "if",     "ifnot", "limit",  "keep_metric_names",
                                        NULL};

static bool names_a_metric(Token word, Token next, bool after_operand)
{
    bool aggregates =
        token_is_one_of(word, AGGREGATIONS) && (token_is_word(next, "by") || token_is_word(next, "without"));
    if (token_is_one_of(word, OPERATORS))
        return !after_operand && !token_is_symbol(next, "(");
    return word.kind == TOKEN_WORD && !token_is_symbol(next, "(") && !aggregates && !token_is_keyword(word) &&
           !token_is_one_of(word, LABEL_LISTS);
}

static bool ends_an_operand(Token token)
{
    static const char *const words[] = {"inf", "nan", "anchored", "smoothed", "keep_metric_names", NULL};
    return token.kind == TOKEN_NUMBER || token.kind == TOKEN_STRING || token_is_symbol(token, ")]}") ||
           token_is_one_of(token, words);
}

int promql_metrics(const char *query, int (*visit)(void *context, const PromqlMetric *metric, Error *error),
                   void *context, Error *error)
{
    Token previous = {0};
    bool after_operand = false;
    for (Token token = token_scan(query); token.kind != TOKEN_END; previous = token, token = token_scan(token.end)) {
        Token next = token_scan(token.end);
        if (token_is_symbol(token, "{[")) {
            token = token_skip_to(token, *token.start == '{' ? "}" : "]");
            after_operand = true;
        } else if (token_is_one_of(token, LABEL_LISTS) && token_is_symbol(next, "(")) {
            after_operand = token_is_word(token, "by") || token_is_word(token, "without");
            token = token_skip_to(next, ")");
        } else if (!names_a_metric(token, next, after_operand)) {
            after_operand = ends_an_operand(token);
        } else {
            after_operand = true;
            AUTO(buffer_done) Buffer name = {0};
            buffer_append(&name, token.start, (size_t)(token.end - token.start));
            if (token_is_symbol(next, "{") && token_is_symbol(token_scan(next.end), "}"))
                token.end = token_scan(next.end).end;
            PromqlMetric metric = {name.data, (size_t)(token.start - query), (size_t)(token.end - query),
                                   token_is_group(previous)};
            if (visit(context, &metric, error) < 0)
                return -1;
        }
    }
    return 0;
}

/* Outside the arguments of the functions that give a scalar, it holds only numbers and operators. */
bool promql_is_scalar(const char *expression)
{
    static const char *const scalar_functions[] = {"scalar", "time", "pi", NULL};
    int depth = 0; /* of parentheses within such a call */
    bool calling = false;
    for (Token token = token_scan(expression); token.kind != TOKEN_END; token = token_scan(token.end)) {
        if (calling) {
            depth += token_is_symbol(token, "(") - token_is_symbol(token, ")");
            calling = depth > 0;
        } else if (token_is_one_of(token, scalar_functions) && token_is_symbol(token_scan(token.end), "(")) {
            calling = true;
        } else if (token_is_symbol(token, "{") || (token.kind == TOKEN_WORD && !token_is_keyword(token))) {
            return false;
        }
    }
    return true;
}

bool promql_is_duration(const char *text)
{
    static const char *const units[] = {"y", "w", "d", "h", "m", "s", "ms"};
    const char *rest = text;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const char *unit = rest + strspn(rest, "0123456789");
        size_t length = strcspn(unit, "0123456789");
        if (unit > rest && length == strlen(units[i]) && text_after(unit, units[i]))
            rest = unit + length;
    }
    return rest > text && !*rest;
}

int64_t promql_reach(const char *query)
{
    int64_t reach = 0;
    for (Token token = token_scan(query); token.kind != TOKEN_END; token = token_scan(token.end)) {
        double seconds = 0;
        if (token_is_symbol(token, "[") || token_is_word(token, "offset"))
            token_scan_duration(token_scan(token.end).start, &seconds);
        reach += (int64_t)ceil(seconds);
    }
    return reach;
}
