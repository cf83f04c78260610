#include "meter/measure.h"

#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "meter/tally.h"

/* A rule sees a change up to an evaluation or two after the exporter's own series shows it. */
enum { RECORDING_LAG = 2 * MINUTE };

static int on_usage(void *tally, const PromSeries *series, Error *error)
{
    return tally_add_usage(tally, series, error);
}

static int on_labels(void *tally, const PromSeries *series, Error *error)
{
    return tally_add_labels(tally, series, error);
}

static int on_usage_and_labels(void *tally, const PromSeries *series, Error *error)
{
    return tally_add_usage(tally, series, error) < 0 ? -1 : tally_add_labels(tally, series, error);
}

static int on_coverage(void *tally, const PromSeries *series, Error *error)
{
    (void)error;
    tally_add_coverage(tally, series);
    return 0;
}

static int measure(const Prom *prom, const Measurement *measurement, const Recipe *recipe, Usage *usage, Error *error)
{
    bool shared = text_equal(recipe->labels.query, recipe->usage.query);
    /* Coverage is asked first. Data that arrives between the queries then makes the hour Partial, and it is measured
     * again; the other way round, it would vouch for usage that was never seen. */
    const struct {
        const char *name, *query;
        PromVisit *visit;
    } queries[] = {{"coverage", recipe->coverage, on_coverage},
                   {"usage", recipe->usage.query, shared ? on_usage_and_labels : on_usage},
                   {"labels", shared ? "" : recipe->labels.query, on_labels}};

    AUTO(tally_freep) Tally *tally = tally_new(recipe, measurement->cluster, measurement->hour);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        PromRange range = {queries[i].query, measurement->hour + recipe->step, measurement->hour + HOUR, recipe->step};
        if (*range.query && prom_query_range(prom, range, queries[i].visit, tally, error) < 0)
            return error_wrap(error, "the %s query", queries[i].name);
    }
    return tally_finish(tally, usage, error);
}

/* Recorded series prove that their rule ran only at the steps where they exist. Coverage cannot speak for them: it may
 * read the exporter, or another rule. */
static bool spans_the_hour(const Usage *usage)
{
    return usage->busy_steps == strlen(usage->coverage.steps) && !usage->unlabelled_steps &&
           coverage_phase(&usage->coverage, false) == PHASE_BILLED;
}

/* The exporter's series are the better witness, unless they are dropped or expire sooner than the recorded ones. */
static bool source_is_missing(const Usage *recorded, const Usage *source)
{
    size_t lag = source->busy_steps ? (size_t)(RECORDING_LAG / source->step) : 0;
    if (recorded->busy_steps > source->busy_steps + lag)
        return true;
    return recorded->busy_steps >= source->busy_steps &&
           coverage_count(&recorded->coverage, STEP_COVERED) > coverage_count(&source->coverage, STEP_COVERED);
}

int meter_measure(const Prom *prom, const Measurement *measurement, Usage *usage, Error *error)
{
    const Recipe *recipe = measurement->recipe;
    if (!recipe->records.count)
        return measure(prom, measurement, recipe, usage, error);

    AUTO(usage_done) Usage recorded = {0};
    AUTO(usage_done) Usage source = {0};
    if (!measurement->from_source && measure(prom, measurement, recipe, &recorded, error) < 0)
        return -1;
    Usage *chosen = &recorded;
    if (measurement->from_source || !spans_the_hour(&recorded)) {
        AUTO(arena_done) Arena arena = {0};
        Recipe expanded;
        if (recipe_expand(recipe, &arena, &expanded, error) < 0 ||
            measure(prom, measurement, &expanded, &source, error) < 0)
            return error_wrap(error, "with the rules written out");
        if (measurement->from_source || !source_is_missing(&recorded, &source))
            chosen = &source;
    }
    *usage = *chosen;
    *chosen = (Usage){0};
    return 0;
}
