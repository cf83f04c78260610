/* The input is a query, then the expressions of the records a, b and c, with semicolons between. */
#include <ctype.h>

#include "base/fuzzing.h"
#include "prom/bridge.h"
#include "prom/compare.h"
#include "prom/expand.h"
#include "prom/inputs.h"
#include "prom/promql.h"
#include "prom/selectors.h"
#include "prom/token.h"

/* The tokens, with only space and comments between them, are the whole query. */
static void check_tokens(const char *at)
{
    for (Token token = token_scan(at);; at = token.end, token = token_scan(at)) {
        bool comment = false;
        for (; at < token.start; at++) {
            comment = *at == '#' || (comment && *at != '\n' && *at != '\r');
            REQUIRE(comment || isspace((unsigned char)*at));
        }
        REQUIRE(at == token.start && (token.kind == TOKEN_END) == !*at);
        if (token.kind == TOKEN_END)
            return;
        size_t length = (size_t)(token.end - token.start);
        AUTO(freep) char *text = strndup(token.start, length);
        Token alone = token_scan(text);
        REQUIRE(!comment && length && alone.kind == token.kind && alone.end == text + length);
    }
}

typedef struct {
    const char *query;
    size_t end; /* of the name before */
} Walk;

static int check_metric(void *context, const PromqlMetric *metric, Error *error)
{
    (void)error;
    Walk *walk = context;
    REQUIRE(metric->start >= walk->end && *metric->name && text_after(walk->query + metric->start, metric->name));
    REQUIRE(metric->end >= metric->start + strlen(metric->name) && metric->end <= strlen(walk->query));
    walk->end = metric->end;
    return 0;
}

/* A selector's text is sent to Prometheus as a query of its own. */
static void check_selectors(const char *query)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    ARRAY_FOREACH (selector, &selectors) {
        REQUIRE(selector->range >= 0 && selector->range <= promql_reach(query));
        Selectors again = selectors_of(selector_text(selector, selector->matchers.count, &arena), &arena);
        REQUIRE(again.count == 1 && text_equal(again.items->metric, selector->metric));
        REQUIRE(again.items->matchers.count == selector->matchers.count);
        for (size_t i = 0; i < selector->matchers.count; i++)
            REQUIRE(text_equal(again.items->matchers.items[i].text, selector->matchers.items[i].text));
    }
}

/* A selector that escaped would read another cluster's series. */
static void check_restriction(const char *query)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer restricted = {0};
    Error error;
    if (promql_check(query, &error) < 0)
        return;
    promql_restrict(query, "site=\"east\"", &restricted);
    REQUIRE(promql_check(restricted.data, &error) == 0 || strstr(error.message, "nested too deeply"));
    Selectors selectors = selectors_of(restricted.data, &arena);
    ARRAY_FOREACH (selector, &selectors)
        REQUIRE(selector->matchers.count && text_equal(selector->matchers.items->text, "site=\"east\""));
}

/* Matchers that a person wrote must not be able to end the selector that they are put into. */
static void check_matchers(const char *text)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer restricted = {0};
    Error error;
    const char *matchers = matchers_normalise(text, &arena, &error);
    if (!succeeded(matchers ? 0 : -1, &error))
        return;
    REQUIRE(text_equal(matchers_normalise(matchers, &arena, &error), matchers));
    promql_restrict("up", matchers, &restricted);
    Selectors selectors = selectors_of(restricted.data, &arena);
    REQUIRE(selectors.count == 1 && selectors.items->end == restricted.length);
}

static void check_expansion(const char *query, const Pairs *records)
{
    AUTO(buffer_done) Buffer expanded = {0};
    Error error;
    if (!succeeded(promql_expand(query, records, &expanded, &error), &error))
        return;
    AUTO(array_done) Pairs needed = {0};
    AUTO(buffer_done) Buffer from_needed = {0};
    promql_needs(query, records, &needed);
    REQUIRE(promql_expand(query, &needed, &from_needed, &error) == 0 && same_bytes(&expanded, &from_needed));
    REQUIRE(needed.count || text_equal(expanded.data, query));

    bool well_formed = succeeded(promql_check(query, &error), &error);
    ARRAY_FOREACH (record, &needed)
        well_formed &= promql_check(record->value, &error) == 0;
    REQUIRE(!well_formed || promql_check(expanded.data, &error) == 0 || strstr(error.message, "nested too deeply"));
}

static void check_bridge(const char *query, const Pairs *records)
{
    AUTO(buffer_done) Buffer bridged = {0};
    promql_bridge(query, "7m", records, &bridged);
    REQUIRE(bridged.length >= strlen(query));
}

static void check_duration(const char *text)
{
    double seconds;
    REQUIRE(!*token_scan_duration(text, &seconds) || !promql_is_duration(text));
}

/* A selector that escaped would have an hour with samples pass for one without. */
static void check_inputs(const char *query, const Pairs *records)
{
    AUTO(promql_inputs_done) PromqlInputs inputs = {.only_leading = strlen(query) % 2};
    promql_inputs_add(&inputs, query, records);
    Selectors selectors = selectors_of(query, &inputs.arena);
    REQUIRE(inputs.opaque || inputs.list.count || !selectors.count);
    ARRAY_FOREACH (input, &inputs.list)
        REQUIRE(input->reach >= 0 && *input->selector.metric);
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    static const char *const names[] = {"a", "b", "c"};
    const char *query = strsep(&text, ";");
    AUTO(array_done) Pairs records = {0};
    for (size_t i = 0; text && i < COUNT_OF(names); i++)
        *ARRAY_PUSH(&records) = (Pair){names[i], strsep(&text, ";")};

    check_tokens(query);
    REQUIRE(promql_metrics(query, check_metric, &(Walk){.query = query}, NULL) == 0);
    check_selectors(query);
    REQUIRE(promql_alike(query, query));
    check_restriction(query);
    check_matchers(query);
    check_expansion(query, &records);
    check_bridge(query, &records);
    check_duration(query);
    check_inputs(query, &records);
}
