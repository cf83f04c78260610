#include "billing/meter/records.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/meter/gaps.h"
#include "billing/meter/rewrite.h"
#include "prom/expand.h"
#include "prom/selectors.h"

typedef struct {
    const Pairs *records;
    const char *selector;
    bool rewritten;
} RuleCheck;

static int check_group(void *context, const cJSON *group, Error *error)
{
    (void)error;
    RuleCheck *check = context;
    JSON_FOREACH (rule, json_member(group, "rules")) {
        const char *expression = pairs_get(check->records, json_string(rule, "name"));
        check->rewritten |= expression && rule_is_rewritten(group, rule, expression, check->selector);
    }
    return 0;
}

RulesState records_rules(const Prom *prom, const Recipe *recipe)
{
    RuleCheck check = {.records = &recipe->records, .selector = prom->selector};
    Error error = {0};
    bool failed = prom_rule_groups(prom, check_group, &check, &error) < 0;
    bool refused = error.http_status / 100 == 4 && error.kind != ERROR_UNAVAILABLE;
    return check.rewritten ? RULES_REWRITTEN : failed && !refused ? RULES_UNKNOWN : RULES_AS_WRITTEN;
}

static int on_series(void *answered, const PromSeries *series, Error *error)
{
    (void)error;
    answered_add(answered, series);
    return 0;
}

static int ask_presence(const Prom *prom, const char *query, Answered *answered, Error *error)
{
    AUTO(buffer_done) Buffer counted = {0};
    buffer_printf(&counted, "count(%s\n)", query);
    PromRange range = {counted.data, answered->hour + answered->step, answered->hour + HOUR, answered->step};
    return prom_query_range(prom, range, on_series, answered, error);
}

int records_of_gaps_ran(const Prom *prom, const Recipe *recipe, int64_t hour, bool *ran, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(recipe->gaps, &arena);
    *ran = true;
    ARRAY_FOREACH (selector, &selectors) {
        ARRAY_FOREACH (record, &recipe->records) {
            if (!*ran || !strings_contain(&selector->names, record->name))
                continue;
            AUTO(answered_done) Answered recorded = answered_new(hour, recipe->step);
            if (ask_presence(prom, record->name, &recorded, error) < 0)
                return error_wrap(error, "looking for %s", record->name);
            *ran = answered_throughout(&recorded);
        }
    }
    return 0;
}

/* The expanded queries that are to be searched for records, and the records found so far, each with its offset. */
typedef struct {
    const Prom *prom;
    const Recipe *recipe;
    int64_t hour;
    Arena arena;
    Strings queries;
    Map seen;
} Search;

static void search_done(Search *search)
{
    map_done(&search->seen);
    array_done(&search->queries);
    arena_done(&search->arena);
}

static int describe_record(Search *search, const char *record, int64_t offset, Buffer *missing, Error *error)
{
    const char *key = arena_printf(&search->arena, "%s %" PRId64, record, offset);
    if (!pairs_get(&search->recipe->records, record) || map_has(&search->seen, key))
        return 0;
    map_entry(&search->seen, key);

    AUTO(buffer_done) Buffer expression = {0};
    AUTO(answered_done) Answered wanted = answered_new(search->hour - offset, search->recipe->step);
    AUTO(answered_done) Answered recorded = answered_new(search->hour - offset, search->recipe->step);
    if (promql_expand(record, &search->recipe->records, &expression, error) < 0 ||
        ask_presence(search->prom, expression.data, &wanted, error) < 0 ||
        ask_presence(search->prom, record, &recorded, error) < 0)
        return error_wrap(error, "looking for %s", record);
    gaps_describe_unrecorded(record, &wanted, &recorded, missing);
    /* The expression may itself be silent for want of a record. */
    *ARRAY_PUSH(&search->queries) = arena_strdup(&search->arena, expression.data);
    return 0;
}

/* A record that is left only because it is inside its own expression adds nothing to that: there is no earlier value.
 */
static bool closes_a_cycle(Search *search, const Selector *selector)
{
    const char *text = selector_text(selector, selector->matchers.count, &search->arena);
    AUTO(buffer_done) Buffer alone = {0};
    return !selector->timed && promql_expand(text, &search->recipe->records, &alone, &(Error){0}) == 0 &&
           !text_equal(alone.data, text);
}

int records_describe_missing(const Prom *prom, const Recipe *recipe, const Recipe *expanded, int64_t hour,
                             Buffer *missing, Error *error)
{
    AUTO(search_done) Search search = {.prom = prom, .recipe = recipe, .hour = hour};
    *ARRAY_PUSH(&search.queries) = expanded->usage.query;
    *ARRAY_PUSH(&search.queries) = expanded->labels.query;
    *ARRAY_PUSH(&search.queries) = expanded->gaps;
    for (size_t i = 0; i < search.queries.count; i++) {
        Selectors selectors = selectors_of(search.queries.items[i], &search.arena);
        ARRAY_FOREACH (selector, &selectors)
            ARRAY_FOREACH (name, &selector->names)
                if (!closes_a_cycle(&search, selector) &&
                    describe_record(&search, *name, selector->offset, missing, error) < 0)
                    return -1;
    }
    return 0;
}
