#include "health/doctor/windows.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "prom/expand.h"
#include "prom/selectors.h"

#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Seconds. */
enum {
    LOOKBACK = 5 * MINUTE, /* Prometheus's default */
    SLOWEST_ADVISED = 2 * MINUTE,
    HISTORY = HOUR, /* in which samples are looked for */
    RESOLUTION = 5, /* a shorter interval is taken for this */
};
/* Enough to outvote two lost scrapes, and few enough that a new interval soon shows. */
enum { DISTANCES_USED = 5 };

static const char *const RATES[] = {"rate",  "irate",   "increase", "delta",         "idelta",
                                    "deriv", "changes", "resets",   "predict_linear"};

static int compare_seconds(const void *left, const void *right)
{
    int64_t first = *(const int64_t *)left, second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

int64_t interval_of(const Moments *samples)
{
    int64_t distances[DISTANCES_USED];
    size_t count = 0;
    for (size_t i = samples->count; i > 1 && count < DISTANCES_USED; i--)
        distances[count++] = samples->items[i - 1] - samples->items[i - 2];
    if (count < 2)
        return 0;
    array_sort(distances, count, sizeof *distances, compare_seconds);
    return distances[(count - 1) / 2];
}

bool interval_outlasts_lookback(int64_t interval)
{
    return 2 * interval > LOOKBACK;
}

typedef struct {
    Moments samples;
    double first; /* times count from the first sample, so that rounding does not add a second to a distance */
    bool lenient;
} Sampling;

static int on_timestamps(void *context, const PromSeries *series, Error *error)
{
    (void)error;
    Sampling *sampling = context;
    Moments *samples = &sampling->samples;
    ARRAY_FOREACH (point, &series->points) {
        double stamp = strtod(point->value, NULL), age = (double)point->time - stamp;
        if (!(fabs(age) < DAY))
            continue;
        sampling->lenient |= age > LOOKBACK + RESOLUTION;
        sampling->first = samples->count ? sampling->first : stamp;
        int64_t moment = llround(stamp - sampling->first);
        if (!samples->count || moment > samples->items[samples->count - 1])
            *ARRAY_PUSH(samples) = moment;
    }
    return 0;
}

/* A dotted label name needs syntax that an older server lacks, so such a label is left open. */
static const char *series_text(const char *metric, const Pairs *labels, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_add(&text, "{__name__=");
    json_print_string(metric, &text);
    ARRAY_FOREACH (label, labels) {
        if (label->name[strspn(label->name, LABEL_CHARACTERS)] || text_equal(label->name, "__name__"))
            continue;
        buffer_printf(&text, ", %s=", label->name);
        json_print_string(label->value, &text);
    }
    return arena_printf(arena, "%s}", text.data);
}

typedef struct {
    Selector selector;
    bool usage;
} Use;

typedef struct {
    Probe *probe;
    const Pairs *records;
    Windows *windows;
    ARRAY(Use) uses;
    Map samplings; /* of Sampling, by series */
    Map jobs;      /* of the series that were timed */
    const char *failure;
} Survey;

static void survey_done(Survey *survey)
{
    MAP_FOREACH (entry, &survey->samplings)
        array_done(&((Sampling *)entry->value)->samples);
    map_done(&survey->samplings);
    map_done(&survey->jobs);
    array_done(&survey->uses);
}

/* A record before a range is not written out, so the exporter's metrics are in its expression. */
static void add_uses(Survey *survey, const char *query, bool usage)
{
    AUTO(array_done) Pairs texts = {0};
    promql_needs(query, survey->records, &texts);
    *ARRAY_PUSH(&texts) = (Pair){"", query};
    ARRAY_FOREACH (text, &texts) {
        Selectors selectors = selectors_of(text->value, &survey->probe->arena);
        ARRAY_FOREACH (selector, &selectors)
            *ARRAY_PUSH(&survey->uses) = (Use){*selector, usage};
    }
}

static const Sampling *time_series(Survey *survey, const char *series)
{
    Probe *probe = survey->probe;
    MapEntry *entry = map_entry(&survey->samplings, series);
    if (entry->value)
        return entry->value;
    entry->value = arena_alloc(&probe->arena, 1, sizeof(Sampling));
    const char *query = arena_printf(&probe->arena, "max(timestamp(%s))", series);
    int64_t last = probe->now - probe->now % RESOLUTION;
    Error error;
    if (prom_query_range(&probe->prom, (PromRange){query, last - HISTORY, last, RESOLUTION}, on_timestamps,
                         entry->value, &error) < 0)
        survey->failure = steady_text(error.message, &probe->arena);
    return entry->value;
}

/* `opening` leaves two brackets open. */
static const Answer *ask_history(Survey *survey, const char *opening, const Selector *selector)
{
    static const Answer nothing;
    if (survey->failure)
        return &nothing;
    Arena *arena = &survey->probe->arena;
    const char *series = selector_text(selector, selector->matchers.count, arena);
    const Answer *answer = probe_ask(survey->probe, arena_printf(arena, "%s%s[%ds]))", opening, series, HISTORY));
    survey->failure = answer->failure;
    return answer;
}

/* Every job has an `up`. A query that picks none by name joins it to those that it reads otherwise. */
static bool is_of_every_job(const Selector *selector)
{
    ARRAY_FOREACH (matcher, &selector->matchers)
        if (matcher_names_values(matcher))
            return false;
    return text_equal(selector->metric, "up");
}

/* A job has one interval, and its series with the most samples shows it best. */
static void survey_metric(Survey *survey, const Use *use, const char *metric)
{
    Arena *arena = &survey->probe->arena;
    Selector named = use->selector;
    named.metric = series_text(metric, &(Pairs){0}, arena);
    const Answer *longest = ask_history(survey, "topk by (job) (1, count_over_time(", &named);
    ARRAY_FOREACH (row, &longest->rows) {
        const char *job = text_or(pairs_get(row, "job"), "");
        if (survey->failure || (is_of_every_job(&use->selector) && !map_has(&survey->jobs, job)))
            continue;
        map_entry(&survey->jobs, job);
        const Sampling *sampling = time_series(survey, series_text(metric, row, arena));
        const Window window = {metric,
                               job,
                               interval_of(&sampling->samples),
                               named.range,
                               .rate = text_index(named.function, RATES, COUNT_OF(RATES)) >= 0,
                               .usage = use->usage,
                               .recorded = pairs_get(survey->records, metric) != NULL,
                               .lenient = sampling->lenient};
        if (window.interval)
            *ARRAY_PUSH(survey->windows) = window;
    }
}

/* Name by name, because count_over_time drops the name that tells a pattern's series apart. */
static void survey_use(Survey *survey, const Use *use)
{
    if (!use->selector.open) {
        ARRAY_FOREACH (name, &use->selector.names)
            survey_metric(survey, use, *name);
        return;
    }
    const Answer *names = ask_history(survey, "count by (__name__) (last_over_time(", &use->selector);
    ARRAY_FOREACH (row, &names->rows)
        survey_metric(survey, use, text_or(pairs_get(row, "__name__"), ""));
}

const char *windows_gather(const Reading *reading, const Pairs *records, Windows *windows)
{
    AUTO(survey_done) Survey survey = {reading->probe, records, .windows = windows};
    add_uses(&survey, reading->expanded.usage.query, true);
    add_uses(&survey, reading->expanded.coverage, false);
    add_uses(&survey, reading->expanded.gaps, false);
    ARRAY_FOREACH (use, &survey.uses)
        if (!is_of_every_job(&use->selector))
            survey_use(&survey, use);
    ARRAY_FOREACH (use, &survey.uses)
        if (is_of_every_job(&use->selector))
            survey_use(&survey, use);
    return survey.failure;
}

/* From best to worst. */
typedef enum { FIT_SOUND, FIT_FRAGILE, FIT_TIGHT, FIT_SHORT } Fit;

static int64_t samples_needed(const Window *window)
{
    return window->rate ? 2 : 1;
}

static Fit fit_of(const Window *window)
{
    int64_t interval = window->interval, needed = samples_needed(window) * interval;
    int64_t length = window->range ? window->range : LOOKBACK;
    if (length < needed)
        return window->range || !window->lenient ? FIT_SHORT : FIT_FRAGILE;
    if (window->range && length < needed + interval / 4)
        return FIT_TIGHT;
    /* At the usual intervals a range may be short on purpose, so that what has ended soon stops paying. */
    return interval_outlasts_lookback(interval) && length < needed + interval ? FIT_FRAGILE : FIT_SOUND;
}

static bool is_bridged(const Window *window, int64_t bridge)
{
    return !window->range && !window->recorded && bridge >= 2 * window->interval;
}

/* Another job may scrape the same exporter more often. */
static bool loses_usage(const Windows *windows, const Window *window)
{
    ARRAY_FOREACH (other, windows)
        if (text_equal(other->metric, window->metric) && other->range == window->range && other->rate == window->rate &&
            fit_of(other) != FIT_SHORT)
            return false;
    return window->usage;
}

static const char *parameter_of(const Pairs *parameters, int64_t range)
{
    const char *found = NULL;
    ARRAY_FOREACH (parameter, parameters) {
        int64_t seconds;
        if (duration_parse(parameter->value, &seconds, &(Error){0}) == 0 && seconds == range &&
            (!found || text_equal(parameter->name, "window")))
            found = parameter->name;
    }
    return found;
}

/* What follows the metrics' names. */
static const char *describe(const Window *window, const Pairs *parameters, Arena *arena)
{
    static const char *const troubles[] = {[FIT_FRAGILE] = "so one lost sample outlasts",
                                           [FIT_TIGHT] = "so one late sample outlasts",
                                           [FIT_SHORT] = "too seldom for"};
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s every %s", window->recorded ? "recorded" : "scraped",
                  duration_format(window->interval).text);
    if (*window->job && !window->recorded)
        buffer_printf(&text, " by job %.100s", window->job);
    buffer_printf(&text, ", %s the %s of %s%s. ", troubles[fit_of(window)], window->range ? "window" : "lookback",
                  duration_format(window->range ? window->range : LOOKBACK).text,
                  window->rate ? ", which must hold two" : "");

    /* Each with half an interval to spare; the range also with a sample to lose. */
    int64_t halves = 2 * samples_needed(window) + 1, interval = 2 * window->range / halves;
    buffer_printf(&text, "Set %s to %s or less", window->recorded ? "rules.interval" : "the scrape interval",
                  duration_format(interval && interval < SLOWEST_ADVISED ? interval : SLOWEST_ADVISED).text);
    if (window->range) {
        const char *parameter = parameter_of(parameters, window->range);
        buffer_printf(&text, ", or %s%s to %s", parameter ? "parameter " : "that range", text_or(parameter, ""),
                      duration_format((halves + 2) * window->interval / 2).text);
    } else if (!window->recorded) {
        buffer_printf(&text, ", or rules.bridge to %s", duration_format((halves + 2) * window->interval / 2).text);
    }
    return arena_strdup(arena, text.data);
}

Finding windows_judge(const Windows *windows, const Pairs *parameters, int64_t bridge, bool priced, Arena *arena)
{
    AUTO(map_done) Map troubles = {0}; /* the metrics of each */
    bool wrong = false;
    ARRAY_FOREACH (window, windows) {
        if (fit_of(window) == FIT_SOUND || is_bridged(window, bridge))
            continue;
        wrong |= priced && loses_usage(windows, window);
        MapEntry *entry = map_entry(&troubles, describe(window, parameters, arena));
        if (!entry->value)
            entry->value = arena_alloc(arena, 1, sizeof(Strings));
        *ARRAY_PUSH((Strings *)entry->value) = window->metric;
    }
    if (!map_count(&troubles))
        return (Finding){SEVERITY_OK, .message = "its metrics are scraped often enough"};
    AUTO(buffer_done) Buffer message = {0};
    buffer_add(&message, wrong ? "usage between samples is not billed" : "hours may be Partial or lack usage");
    MAP_FOREACH (trouble, &troubles) {
        buffer_printf(&message, ". %s: %s", names_join(trouble->value, "", arena), trouble->key);
        array_done(trouble->value);
    }
    return (Finding){wrong ? SEVERITY_BROKEN : SEVERITY_WARNING, .message = arena_strdup(arena, message.data)};
}
