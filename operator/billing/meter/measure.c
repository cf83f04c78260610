#include "billing/meter/measure.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/meter/coverage.h"
#include "billing/meter/tally.h"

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
    return coverage_busy(&usage->coverage) == HOUR && !usage->unlabelled_steps &&
           coverage_phase(&usage->coverage, false) == PHASE_BILLED;
}

/* The exporter's series are the better witness, unless they are dropped or expire sooner than the recorded ones. */
static bool source_is_missing(const Coverage *recorded, const Coverage *source)
{
    int64_t excess = coverage_busy(recorded) - coverage_busy(source);
    return excess > (coverage_busy(source) ? RECORDING_LAG : 0) ||
           (excess >= 0 && coverage_covered(recorded) > coverage_covered(source));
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
        if (measurement->from_source || !source_is_missing(&recorded.coverage, &source.coverage))
            chosen = &source;
    }
    *usage = *chosen;
    *chosen = (Usage){0};
    return 0;
}
