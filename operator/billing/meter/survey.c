#include "billing/meter/survey.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"

enum {
    MARGIN = 5 * MINUTE, /* records.c looks a little further back than a query does */
    /* Hours in one query. Some stores take no more than 32 days. */
    SHORT_SPAN = 24,
    LONG_SPAN = 30 * 24,
};

PromqlInputs survey_inputs(const Recipe *recipe, bool only_leading)
{
    PromqlInputs inputs = {.only_leading = only_leading};
    const char *const queries[] = {recipe->usage.query, recipe->labels.query,   recipe->coverage,
                                   recipe->gaps,        recipe->capacity.query, recipe->used};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        promql_inputs_add(&inputs, text_or(queries[i], ""), &recipe->records);
    return inputs;
}

static const char *input_text(const PromqlInput *input, Arena *arena)
{
    return selector_text(&input->selector, input->selector.matchers.count, arena);
}

/* At the end of an hour, this has a series for each input that has samples for it. However long the server's lookback
 * is, a sample from before the window counts in the hour only if it still shows as the window begins. Series of several
 * metrics cannot be counted over time, as that drops the names that tell them apart. */
static const char *counting_query(const PromqlInputs *inputs, Arena *arena)
{
    AUTO(buffer_done) Buffer query = {0};
    ARRAY_FOREACH (input, &inputs->list) {
        const char *series = input_text(input, arena);
        int64_t window = HOUR + input->reach + MARGIN;
        buffer_separate(&query, " or ");
        buffer_printf(&query,
                      "label_replace(%s(%s[%" PRId64 "s])) or -count(%s offset %" PRId64
                      "s), \"input\", \"%td\", \"\", \"\")",
                      input->selector.open ? "count(last_over_time" : "sum(count_over_time", series, window, series,
                      window, input - inputs->list.items);
    }
    return arena_strdup(arena, query.data);
}

/* A frontend that aligns queries to their step leaves these alone. */
static PromRange range_of(const char *query, int64_t first, int64_t last)
{
    return (PromRange){query, first + HOUR, last + HOUR, first == last ? MARGIN : HOUR};
}

typedef struct {
    Arena arena;
    Strings counts;
} Counting;

static void counting_done(Counting *counting)
{
    array_done(&counting->counts);
    arena_done(&counting->arena);
}

static int on_count(void *context, const PromSeries *series, Error *error)
{
    Counting *counting = context;
    const char *input = pairs_get(&series->labels, "input");
    if (!input)
        return error_set(error, ERROR_FAILED, "the reply has a series that was not asked for");
    ARRAY_FOREACH (point, &series->points)
        *ARRAY_PUSH(&counting->counts) = arena_printf(&counting->arena, "%s=%s ", input, point->value);
    return 0;
}

bool survey_count(const Prom *prom, const PromqlInputs *inputs, int64_t hour, Buffer *counts)
{
    bool countable = inputs->list.count && !inputs->opaque;
    ARRAY_FOREACH (input, &inputs->list)
        countable &= !input->selector.open;
    AUTO(counting_done) Counting counting = {0};
    if (!countable || prom_query_range(prom, range_of(counting_query(inputs, &counting.arena), hour, hour), on_count,
                                       &counting, &(Error){0}) < 0)
        return false;
    ARRAY_SORT(&counting.counts, strings_compare);
    ARRAY_FOREACH (count, &counting.counts)
        buffer_add(counts, *count);
    buffer_add_char(counts, '\n');
    return true;
}

/* A part of a run, and those of its hours at whose end a query has answered. */
typedef struct {
    HourRun run;
    bool answered[LONG_SPAN];
    size_t first_answered; /* `run.count` if none has */
} Span;

static int on_presence(void *context, const PromSeries *series, Error *error)
{
    (void)error;
    Span *span = context;
    ARRAY_FOREACH (point, &series->points) {
        size_t place = (size_t)((point->time - HOUR - span->run.first) / span->run.stride);
        span->answered[place] = true;
        span->first_answered = place < span->first_answered ? place : span->first_answered;
    }
    return 0;
}

static int ask_span(const Prom *prom, const char *query, bool daily, Span *span, Error *error)
{
    const HourRun run = span->run;
    int64_t last = run.first + run.stride * (int64_t)(run.count - 1);
    PromRange range = run.stride > 0 ? range_of(query, run.first, last) : range_of(query, last, run.first);
    if (daily)
        range = (PromRange){query, (range.first + DAY - 1) / DAY * DAY, range.last / DAY * DAY, DAY};
    *span = (Span){run, .first_answered = run.count};
    return prom_query_range(prom, range, on_presence, span, error);
}

static const char *glancing_query(const PromqlInputs *inputs, Arena *arena)
{
    AUTO(buffer_done) Buffer query = {0};
    ARRAY_FOREACH (input, &inputs->list) {
        buffer_separate(&query, " or ");
        buffer_printf(&query, "count(%s)", input_text(input, arena));
    }
    return arena_strdup(arena, query.data);
}

/* Counting reads every sample, so a long span first gets a glance at each midnight, and ends where that finds any. */
static int survey_span(const Prom *prom, const PromqlInputs *inputs, Span *span, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    if (span->run.count > SHORT_SPAN) {
        if (ask_span(prom, glancing_query(inputs, &arena), true, span, error) < 0)
            return -1;
        span->run.count = span->first_answered < span->run.count ? span->first_answered + 1 : span->run.count;
    }
    return ask_span(prom, counting_query(inputs, &arena), false, span, error);
}

void survey_silence(const Prom *prom, const PromqlInputs *inputs, HourRun run, bool *silent)
{
    if (!inputs->list.count || inputs->opaque)
        return;
    size_t longest = LONG_SPAN;
    for (size_t done = 0; done < run.count;) {
        size_t wanted = !done ? 1 : done == 1 ? SHORT_SPAN : longest, left = run.count - done;
        Span span = {.run = {run.first + run.stride * (int64_t)done, run.stride, wanted < left ? wanted : left}};
        Error error;
        if (survey_span(prom, inputs, &span, &error) < 0) {
            /* Stores have more ways to refuse a long range than prom_query_range() knows. */
            if (span.run.count <= SHORT_SPAN || error.kind == ERROR_UNAVAILABLE || error.kind == ERROR_CANCELLED)
                return;
            longest = span.run.count / 2 > SHORT_SPAN ? span.run.count / 2 : SHORT_SPAN;
            continue;
        }
        for (size_t i = 0; i < span.run.count; i++)
            silent[done++] = !span.answered[i];
        if (span.first_answered < span.run.count)
            return;
    }
}
