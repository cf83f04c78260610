#include "prom/inputs.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "prom/expand.h"
#include "prom/operands.h"
#include "prom/promql.h"
#include "prom/token.h"

enum { LONGEST_DURATION = 366 * DAY };

/* Beside keywords and *_over_time, the words before a bracket that add nothing to what their arguments depend on. */
// clang-format off
static const char *const TIMELESS[] = {
    "by", "without", "on", "ignoring", "group_left", "group_right",
    "sum", "min", "max", "avg", "group", "count", "stddev", "stdvar", "topk", "bottomk", "quantile", "count_values",
    "abs", "ceil", "floor", "round", "sgn", "sqrt", "exp", "ln", "log2", "log10", "pi",
    "clamp", "clamp_min", "clamp_max",
    "rate", "irate", "increase", "delta", "idelta", "deriv", "changes", "resets", "predict_linear",
    "absent", "label_replace", "label_join", "scalar", "vector", "sort", "sort_desc",
    "histogram_count", "histogram_sum", "histogram_quantile", NULL};
// clang-format on
static const char *const CLOCKS[] = {"time",        "timestamp",     "minute", "hour", "day_of_week", "day_of_month",
                                     "day_of_year", "days_in_month", "month",  "year", NULL};
/* With CLOCKS, those that give an answer where there is no series. */
static const char *const SOURCES[] = {"vector", "scalar", "absent", "absent_over_time", NULL};
/* They look ahead, or are MetricsQL's operators. */
static const char *const UNFOLLOWED[] = {"smoothed", "default", "if", "ifnot", NULL};

/* One query or record, and through `outer` those that name it. */
typedef struct Reading {
    const struct Reading *outer;
    const char *record, *text;
    int64_t reach; /* at which it is evaluated */
    int depth;
    bool follows; /* as operands_follow() says of its name */
} Reading;

/* Returns what follows the ranges and offsets that begin at the token, and adds them to `reach`. */
static Token scan_durations(PromqlInputs *inputs, Token token, int64_t *reach)
{
    while (token_is_symbol(token, "[") || token_is_word(token, "offset")) {
        bool range = token_is_symbol(token, "[");
        Token amount = token_scan(token.end), last = range ? token_skip_to(amount, "]") : amount;
        double seconds;
        const char *end = token_scan_duration(amount.start, &seconds), *after = token_scan(end).start;
        if (end == amount.start || seconds > LONGEST_DURATION ||
            (range ? *after != ':' && *after != ']' : end != amount.end))
            inputs->opaque = true;
        else
            *reach += (int64_t)ceil(seconds);
        token = token_scan(last.end);
    }
    return token;
}

/* Is there a selector after the bracket, and no further call before it closes? Without samples that gives nothing. */
static bool encloses_selector(Token bracket, const char *next_selector)
{
    Token first = token_scan(bracket.end);
    return first.start == next_selector && token_is_symbol(token_skip_to(first, "()"), ")");
}

/* For a token that is no part of a selector. Returns whether it calls a function that needs no series to give one. */
static bool judge_token(PromqlInputs *inputs, Token token, const char *next_selector)
{
    Token next = token_scan(token.end);
    inputs->opaque |= token_is_symbol(token, "@}") || token_is_one_of(token, UNFOLLOWED);
    if (token.kind != TOKEN_WORD || !token_is_symbol(next, "(") || token_is_keyword(token))
        return false;
    if (token_is_one_of(token, CLOCKS)) {
        bool clocked = !encloses_selector(next, next_selector);
        inputs->clocked |= clocked;
        return clocked;
    }
    const char *name = token_text(token, &inputs->arena);
    inputs->opaque |= !token_is_one_of(token, TIMELESS) && !text_ends_with(name, "_over_time");
    return token_is_one_of(token, SOURCES);
}

static bool includes(const Selector *wide, const Selector *narrow)
{
    if (!text_equal(wide->metric, narrow->metric))
        return false;
    ARRAY_FOREACH (matcher, &wide->matchers) {
        bool shared = false;
        ARRAY_FOREACH (other, &narrow->matchers)
            shared |= text_equal(matcher->text, other->text);
        if (!shared)
            return false;
    }
    return true;
}

static void add_input(PromqlInputs *inputs, PromqlInput added)
{
    ARRAY_FOREACH (input, &inputs->list)
        if (includes(&input->selector, &added.selector)) {
            input->reach = input->reach > added.reach ? input->reach : added.reach;
            return;
        }
    size_t kept = 0;
    ARRAY_FOREACH (input, &inputs->list) {
        if (includes(&added.selector, &input->selector))
            added.reach = input->reach > added.reach ? input->reach : added.reach;
        else
            inputs->list.items[kept++] = *input;
    }
    inputs->list.count = kept;
    *ARRAY_PUSH(&inputs->list) = added;
}

/* One input for each metric that it spells out. */
static void add_by_name(PromqlInputs *inputs, PromqlInput input)
{
    const Strings names = input.selector.names;
    input.selector.open |= strings_contain(&names, "");
    if (input.selector.open || names.count == 1) {
        add_input(inputs, input);
        return;
    }
    ARRAY_FOREACH (name, &names) {
        input.selector.metric = arena_printf(&inputs->arena, "{__name__=\"%s\"}", *name);
        add_input(inputs, input);
    }
}

static bool is_within(const Reading *reading, const char *record)
{
    return reading && (text_equal(reading->record, record) || is_within(reading->outer, record));
}

/* The durations of all its subqueries together, whichever selectors are inside them. */
static int64_t subquery_reach(PromqlInputs *inputs, const char *text)
{
    int64_t reach = 0;
    for (Token token = token_scan(text); token.kind != TOKEN_END;)
        token =
            token_is_symbol(token, ")") ? scan_durations(inputs, token_scan(token.end), &reach) : token_scan(token.end);
    return reach;
}

static Yield read_text(PromqlInputs *inputs, const Reading *reading, const Pairs *records);

static Yield read_selector(PromqlInputs *inputs, const Reading *reading, const Pairs *records, PromqlInput input,
                           bool follows)
{
    const Selector *selector = &input.selector;
    bool bare = !selector->timed && !selector->matchers.count && *selector->metric != '{';
    Yield yield = YIELD_NOTHING;
    ARRAY_FOREACH (name, &selector->names) {
        const char *expression = pairs_get(records, *name);
        if (!expression || is_within(reading, *name))
            continue;
        /* One that cannot be written out is held against its expression, wherever it stands. */
        follows &= bare;
        Reading inner = {reading, *name, expression, input.reach, reading->depth + 1, follows};
        yield = read_text(inputs, &inner, records) == YIELD_NOTHING ? yield : YIELD_ANYTHING;
    }
    if (!follows || !inputs->only_leading)
        add_by_name(inputs, input);
    return yield;
}

static Yield read_text(PromqlInputs *inputs, const Reading *reading, const Pairs *records)
{
    const char *text = reading->text;
    inputs->bytes_read += strlen(text);
    inputs->opaque |= inputs->bytes_read > 4 * (size_t)PROMQL_EXPANSION_LIMIT || reading->depth > PROMQL_DEPTH_LIMIT;
    if (inputs->opaque)
        return YIELD_ANYTHING;

    const Selectors named = selectors_of(text, &inputs->arena);
    const int64_t reach = reading->reach + subquery_reach(inputs, text);
    AUTO(operands_done) Operands operands = {.inner.follows = reading->follows};
    size_t next = 0;
    for (Token token = token_scan(text); token.kind != TOKEN_END;) {
        const char *next_selector = next < named.count ? text + named.items[next].start : NULL, *end = token.end;
        PromqlInput input = {.reach = reach};
        if (token.start == next_selector) {
            input.selector = named.items[next++];
            end = text + input.selector.end;
        } else if (token_is_symbol(token, "{")) {
            end = token_skip_to(token, "}").end;
            input.selector.metric = arena_strndup(&inputs->arena, token.start, (size_t)(end - token.start));
            input.selector.open = true;
        } else if (judge_token(inputs, token, next_selector)) {
            operands_add(&operands, YIELD_ANYTHING);
        } else {
            inputs->opaque |= token_is_symbol(token, "[") || token_is_word(token, "offset");
            operands_pass(&operands, token);
        }
        bool is_operand = input.selector.metric || token_is_symbol(token, ")");
        token = is_operand ? scan_durations(inputs, token_scan(end), &input.reach) : token_scan(end);
        if (input.selector.metric)
            operands_add(&operands, read_selector(inputs, reading, records, input, operands_follow(&operands)));
    }
    inputs->opaque |= next < named.count;
    return operands_yield(&operands);
}

void promql_inputs_add(PromqlInputs *inputs, const char *query, const Pairs *records)
{
    read_text(inputs, &(Reading){.text = query}, records);
}

void promql_inputs_done(PromqlInputs *inputs)
{
    array_done(&inputs->list);
    arena_done(&inputs->arena);
}
