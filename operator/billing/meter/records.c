#include "billing/meter/records.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/meter/coverage.h"
#include "billing/meter/gaps.h"
#include "billing/meter/recipe.h"
#include "prom/expand.h"
#include "prom/promql.h"
#include "prom/selectors.h"

typedef struct {
    const Pairs *records;
    const char *selector;
    Rewrite worst;
} RuleCheck;

static int check_group(void *context, const cJSON *group, Error *error)
{
    (void)error;
    RuleCheck *check = context;
    JSON_FOREACH (rule, json_member(group, "rules")) {
        const char *expression = pairs_get(check->records, json_string(rule, "name"));
        Rewrite rewrite = expression ? rule_rewrite(group, rule, expression, check->selector) : RULE_AS_WRITTEN;
        check->worst = rewrite > check->worst ? rewrite : check->worst;
    }
    return 0;
}

bool records_rewrite(const Prom *prom, const Recipe *recipe, Rewrite *rewrite)
{
    RuleCheck check = {.records = &recipe->records, .selector = prom->selector};
    Error error = {0};
    bool failed = prom_rule_groups(prom, check_group, &check, &error) < 0;
    bool refused = error.http_status / 100 == 4 && error.kind != ERROR_UNAVAILABLE;
    *rewrite = check.worst;
    return !failed || refused;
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
    PromRange range = {counted.data, answered->start + answered->step, answered->end, answered->step};
    return prom_query_range(prom, range, on_series, answered, error);
}

/* From `reach` before the hour to its end, with `lead` before that, in no more than about a thousand steps. */
static Answered looking_back(const Recipe *recipe, int64_t hour, int64_t reach, int64_t lead)
{
    reach = reach < hour / 2 ? reach : hour / 2;
    int64_t end = hour + HOUR, step = recipe->step * (1 + reach / recipe->step / 1000);
    return answered_new(end - (HOUR + reach + step - 1) / step * step - (lead + step - 1) / step * step, end, step);
}

/* Clears `ran` unless each record that the query names has series at every step that it looks at. */
static int check_ran(const Prom *prom, const Recipe *recipe, const char *query, int64_t hour, bool *ran, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    ARRAY_FOREACH (selector, &selectors) {
        ARRAY_FOREACH (record, &recipe->records) {
            if (!*ran || !selector_reads(selector, record->name))
                continue;
            AUTO(answered_done) Answered recorded = looking_back(recipe, hour, promql_reach(query), 0);
            if (ask_presence(prom, record->name, &recorded, error) < 0)
                return error_wrap(error, "looking for %s", record->name);
            *ran = answered_throughout(&recorded);
        }
    }
    return 0;
}

int records_ran(const Prom *prom, const Recipe *recipe, int64_t hour, bool *ran, Error *error)
{
    *ran = true;
    if (promql_reach(recipe->usage.query) && check_ran(prom, recipe, recipe->usage.query, hour, ran, error) < 0)
        return -1;
    return check_ran(prom, recipe, recipe->gaps, hour, ran, error);
}

typedef struct {
    const Prom *prom;
    const Recipe *recipe;
    int64_t hour;
    Arena *arena;
    Pairs writable;  /* the records that may be written out */
    Strings queries; /* to be searched; it grows meanwhile */
    Map seen;
} Search;

static void search_done(Search *search)
{
    map_done(&search->seen);
    array_done(&search->queries);
    array_done(&search->writable);
}

static void search_in(Search *search, const Recipe *recipe)
{
    search->queries.count = 0;
    *ARRAY_PUSH(&search->queries) = recipe->usage.query;
    *ARRAY_PUSH(&search->queries) = recipe->labels.query;
    *ARRAY_PUSH(&search->queries) = recipe->gaps;
    *ARRAY_PUSH(&search->queries) = recipe->capacity.query;
}

static bool is_new(Search *search, const char *key)
{
    bool seen = map_has(&search->seen, key);
    map_entry(&search->seen, key);
    return !seen;
}

/* Returns 1 if the query answers in the hour once it is written out, 0 if not, or -1. */
static int answers_at_source(const Search *search, const char *query, Error *error)
{
    AUTO(buffer_done) Buffer expanded = {0};
    AUTO(answered_done) Answered answered = answered_new(search->hour, search->hour + HOUR, search->recipe->step);
    if (promql_expand(query, &search->recipe->records, &expanded, error) < 0 ||
        ask_presence(search->prom, expanded.data, &answered, error) < 0)
        return -1;
    return answered_ever(&answered);
}

/* A recorded series may have labels that its expression does not give, such as a store's external ones. A matcher on
 * one would select wrongly from the expression. Returns 1 if the record is used so, 0 if not, or -1. */
static int is_matched_by_added_label(Search *search, const char *record, Error *error)
{
    ARRAY_FOREACH (query, &search->queries) {
        Selectors selectors = selectors_of(*query, search->arena);
        ARRAY_FOREACH (selector, &selectors) {
            ARRAY_FOREACH (matcher, &selector->matchers) {
                const char *labelled = arena_printf(search->arena, "%s{%s=~\".+\"}", record, matcher_spelling(matcher));
                if (!text_equal(selector->metric, record) || !is_new(search, labelled))
                    continue;
                int found = answers_at_source(search, labelled, error);
                if (found <= 0)
                    return found < 0 ? -1 : answers_at_source(search, record, error);
            }
        }
    }
    return 0;
}

static int find_writable(Search *search, Error *error)
{
    search_in(search, search->recipe);
    ARRAY_FOREACH (record, &search->recipe->records)
        *ARRAY_PUSH(&search->queries) = record->value;
    ARRAY_FOREACH (record, &search->recipe->records) {
        int stays = is_matched_by_added_label(search, record->name, error);
        if (stays < 0)
            return error_wrap(error, "looking at the labels of %s", record->name);
        if (!stays)
            *ARRAY_PUSH(&search->writable) = *record;
    }
    return 0;
}

/* A record that is left only because it is inside its own expression adds nothing to that: there is no earlier value.
 */
static bool closes_a_cycle(const Search *search, const Selector *selector)
{
    const char *text = selector_text(selector, selector->matchers.count, search->arena);
    AUTO(buffer_done) Buffer alone = {0};
    return !selector->timed && promql_expand(text, &search->writable, &alone, &(Error){0}) == 0 &&
           !text_equal(alone.data, text);
}

static int describe_record(Search *search, const char *record, int64_t reach, Buffer *missing, Error *error)
{
    const char *written = pairs_get(&search->recipe->records, record);
    if (!is_new(search, arena_printf(search->arena, "%s %" PRId64, record, reach)))
        return 0;
    AUTO(buffer_done) Buffer expression = {0};
    AUTO(answered_done) Answered wanted = looking_back(search->recipe, search->hour, reach, RECORDING_LAG);
    AUTO(answered_done) Answered recorded = answered_new(wanted.start, wanted.end, wanted.step);
    /* By way of its name, unless that must stay, so that a scalar becomes a vector and a cycle ends. */
    const char *query = pairs_get(&search->writable, record) ? record : written;
    if (promql_expand(query, &search->writable, &expression, error) < 0 ||
        ask_presence(search->prom, expression.data, &wanted, error) < 0 ||
        ask_presence(search->prom, record, &recorded, error) < 0)
        return error_wrap(error, "looking for %s", record);
    gaps_describe_unrecorded(record, &wanted, &recorded, missing);
    /* The expression may itself be silent for want of a record. */
    *ARRAY_PUSH(&search->queries) = arena_strdup(search->arena, expression.data);
    return 0;
}

int records_write_out(const Prom *prom, const Recipe *recipe, int64_t hour, Arena *arena, Recipe *expanded,
                      Buffer *missing, Error *error)
{
    AUTO(search_done) Search search = {.prom = prom, .recipe = recipe, .hour = hour, .arena = arena};
    if (find_writable(&search, error) < 0)
        return -1;
    Recipe writable = *recipe;
    writable.records = search.writable;
    if (recipe_expand(&writable, arena, expanded, error) < 0)
        return -1;

    search_in(&search, expanded);
    for (size_t i = 0; i < search.queries.count; i++) {
        int64_t reach = promql_reach(search.queries.items[i]);
        Selectors selectors = selectors_of(search.queries.items[i], arena);
        ARRAY_FOREACH (selector, &selectors)
            ARRAY_FOREACH (record, &recipe->records)
                if (selector_reads(selector, record->name) && !closes_a_cycle(&search, selector) &&
                    describe_record(&search, record->name, reach, missing, error) < 0)
                    return -1;
    }
    return 0;
}
