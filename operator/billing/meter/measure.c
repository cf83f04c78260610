#include "billing/meter/measure.h"

#include <malloc.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/meter/coverage.h"
#include "billing/meter/extras.h"
#include "billing/meter/gaps.h"
#include "billing/meter/records.h"
#include "billing/meter/tally.h"
#include "prom/local/evaluate.h"
#include "prom/parts.h"

enum { WORTH_TRIMMING = 50000 }; /* resources */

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

typedef struct {
    Answered answered;
    const Measurement *measurement;
} Gaps;

static int on_gap(void *context, const PromSeries *series, Error *error)
{
    (void)error;
    Gaps *gaps = context;
    if (series_is_of_cluster(series, &gaps->measurement->recipe->usage.mappers, gaps->measurement->cluster))
        answered_add(&gaps->answered, series);
    return 0;
}

/* The label by which a large hour's series are shared out, or "". All series of one resource must be in one part, where
 * they keep their order. Namespaces are fewer than names, and so quicker for the server to go through. */
static const char *sharing_label(const Recipe *recipe)
{
    const Mappers *usage = &recipe->usage.mappers, *labels = *recipe->labels.query ? &recipe->labels.mappers : usage;
    if (*usage->namespace && text_equal(usage->namespace, labels->namespace))
        return usage->namespace;
    return text_equal(usage->name, labels->name) ? usage->name : "";
}

/* How an hour's queries are put. */
typedef struct {
    const Prom *prom;
    const Measurement *measurement;
    bool locally; /* they are written out and read many series, so their joins are done here */
} Asker;

static PromRange range_of(const Measurement *measurement, const char *query)
{
    int64_t step = measurement->recipe->step;
    return (PromRange){query, measurement->hour + step, measurement->hour + HOUR, step};
}

/* Decides for all of a recipe's written-out queries, by the size of its usage. */
static int choose_way(Asker *asker, const Recipe *expanded, Error *error)
{
    int pays = prom_locally_pays(asker->prom, range_of(asker->measurement, expanded->usage.query), error);
    asker->locally = pays > 0;
    return pays < 0 ? error_wrap(error, "the usage query") : 0;
}

/* An empty query gives nothing. */
static int ask(const Asker *asker, const char *query, const char *shared_by, PromVisit *visit, void *context,
               Error *error)
{
    PromRange range = range_of(asker->measurement, query);
    if (!*query)
        return 0;
    return asker->locally ? prom_query_locally(asker->prom, range, visit, context, error)
                          : prom_query_parts(asker->prom, range, shared_by, visit, context, error);
}

/* `missing` is what is known to be missing beforehand. */
static int tally_queries(const Asker *asker, const Recipe *recipe, Buffer *missing, Usage *usage, Fills *fills,
                         Error *error)
{
    const Measurement *measurement = asker->measurement;
    AUTO(tally_freep) Tally *tally = tally_new(recipe, measurement->cluster, measurement->hour);
    Gaps gaps = {answered_new(measurement->hour, measurement->hour + HOUR, recipe->step), measurement};
    bool shared = text_equal(recipe->labels.query, recipe->usage.query);
    /* Coverage and gaps are asked first. Data that arrives between the queries then makes the hour Partial, and it is
     * measured again; the other way round, they would vouch for usage that was never seen. */
    const struct {
        const char *name, *query, *shared_by;
        PromVisit *visit;
        void *context;
    } queries[] = {
        {"coverage", recipe->coverage, "", on_coverage, tally},
        {"gaps", recipe->gaps, "", on_gap, &gaps},
        {"usage", recipe->usage.query, sharing_label(recipe), shared ? on_usage_and_labels : on_usage, tally},
        {"labels", shared ? "" : recipe->labels.query, sharing_label(recipe), on_labels, tally}};
    int result = 0;
    for (size_t i = 0; result == 0 && i < COUNT_OF(queries); i++)
        if (ask(asker, queries[i].query, queries[i].shared_by, queries[i].visit, queries[i].context, error) < 0)
            result = error_wrap(error, "the %s query", queries[i].name);
    gaps_describe(&gaps.answered, missing);
    answered_done(&gaps.answered);
    if (result < 0 || tally_finish(tally, usage, fills, error) < 0)
        return -1;
    usage_miss(usage, buffer_text(missing));
    return 0;
}

/* Measures the capacity, or what was used, as if it were usage. */
static int tally_extra(const Asker *asker, Recipe recipe, Usage *usage, Error *error)
{
    const Measurement *measurement = asker->measurement;
    AUTO(tally_freep) Tally *tally = tally_new(&recipe, measurement->cluster, measurement->hour);
    PromVisit *visit = *recipe.labels.query ? on_usage_and_labels : on_usage;
    if (ask(asker, recipe.usage.query, "", visit, tally, error) < 0)
        return -1;
    return tally_finish(tally, usage, NULL, error);
}

static int measure(const Asker *asker, const Recipe *recipe, Buffer *missing, Usage *usage, Error *error)
{
    const Measurement *measurement = asker->measurement;
    AUTO(array_done) Fills fills = {0};
    if (tally_queries(asker, recipe, missing, usage, &fills, error) < 0)
        return -1;
    if (!*recipe->capacity.query)
        return 0;
    AUTO(usage_done) Usage capacity = {0};
    if (tally_extra(asker, capacity_recipe(recipe), &capacity, error) < 0)
        return error_wrap(error, "the capacity query, whose name is its label \"%s\"", recipe->capacity.by);
    usage->unsized = coverage_busy(&capacity.coverage) < HOUR;
    return usage_add_idle(usage, &fills, &capacity, recipe->capacity.by, measurement->divisor, error);
}

static int measure_recorded(const Prom *prom, const Measurement *measurement, Usage *usage, Error *error)
{
    AUTO(buffer_done) Buffer missing = {0};
    return measure(&(Asker){prom, measurement, .locally = false}, measurement->recipe, &missing, usage, error);
}

static int measure_source(const Prom *prom, const Measurement *measurement, Usage *usage, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer missing = {0};
    Recipe expanded;
    Asker asker = {prom, measurement, .locally = false};
    if (records_write_out(prom, measurement->recipe, measurement->hour, &arena, &expanded, &missing, error) < 0 ||
        choose_way(&asker, &expanded, error) < 0 || measure(&asker, &expanded, &missing, usage, error) < 0)
        return error_wrap(error, "with the rules written out");
    usage->from_source = true;
    return 0;
}

/* Recorded series prove that their rule ran only at the steps where they exist. Coverage cannot speak for them: it may
 * read the exporter, or another rule. */
static bool spans_the_hour(const Usage *usage, bool needs_labels)
{
    return coverage_busy(&usage->coverage) == HOUR && !usage->unlabelled_steps && !usage->unsized &&
           coverage_phase(&usage->coverage, needs_labels) == PHASE_BILLED;
}

/* The exporter's series are the better witness, unless they are dropped or expire sooner than the recorded ones. */
static bool source_is_missing(const Coverage *recorded, const Coverage *source)
{
    int64_t excess = coverage_busy(recorded) - coverage_busy(source);
    return excess > (coverage_busy(source) ? RECORDING_LAG : 0) ||
           (excess >= 0 && coverage_covered(recorded) > coverage_covered(source));
}

static int take(Usage *chosen, Usage *usage)
{
    *usage = *chosen;
    *chosen = (Usage){0};
    return 0;
}

static int measure_usage(const Prom *prom, const Measurement *measurement, Usage *usage, Rewrite *rewrite, Error *error)
{
    const Recipe *recipe = measurement->recipe;
    *rewrite = RULE_AS_WRITTEN;
    if (!recipe->records.count)
        return measure_recorded(prom, measurement, usage, error);
    if (measurement->from_source)
        return measure_source(prom, measurement, usage, error);

    AUTO(usage_done) Usage recorded = {0};
    if (measure_recorded(prom, measurement, &recorded, error) < 0)
        return -1;
    bool any = coverage_phase(&recorded.coverage, false) != PHASE_NO_DATA, ran = false;
    bool rules_known = any && records_rewrite(prom, recipe, rewrite);
    bool doubted = *rewrite != RULE_AS_WRITTEN || measurement->enforced;
    if (any && records_ran(prom, recipe, measurement->hour, &ran, error) < 0)
        return -1;
    if (rules_known && !doubted && ran && spans_the_hour(&recorded, measurement->needs_labels))
        return take(&recorded, usage);

    AUTO(usage_done) Usage source = {0};
    if (measure_source(prom, measurement, &source, error) < 0)
        return -1;
    if (!source_is_missing(&recorded.coverage, &source.coverage))
        return take(&source, usage);
    if (!ran)
        usage_miss(&recorded, source.coverage.missing);
    if (doubted)
        usage_miss(&recorded,
                   "the rules were not loaded as they are written, and the exporter's own series are not all "
                   "there, so what the rules recorded is billed: see RulesLoaded");
    return take(&recorded, usage);
}

/* Readings are never billed, so a failure only leaves them out. */
static int measure_used(const Prom *prom, const Measurement *measurement, bool recorded, Usage *usage, Error *error)
{
    const Recipe *recipe = measurement->recipe;
    AUTO(arena_done) Arena arena = {0};
    AUTO(usage_done) Usage used = {0};
    Recipe expanded;
    Asker asker = {prom, measurement, .locally = false};
    int result = recorded ? tally_extra(&asker, used_recipe(recipe), &used, error) : 0;
    if (result == 0 && (!recorded || (recipe->records.count && !used.resources.count))) {
        usage_done(&used);
        result = recipe_expand(recipe, &arena, &expanded, error) < 0 || choose_way(&asker, &expanded, error) < 0
                     ? -1
                     : tally_extra(&asker, used_recipe(&expanded), &used, error);
    }
    usage->used_failed = result < 0;
    if (result == 0)
        usage_add_readings(usage, &used);
    else
        usage_note(usage,
                   arena_printf(&arena, "efficiency is left out, as the used query failed: %.300s", error->message));
    return result < 0 && error->kind == ERROR_CANCELLED ? -1 : 0;
}

int meter_measure(const Prom *prom, const Measurement *measurement, Usage *usage, Rewrite *rewrite, Error *error)
{
    if (measure_usage(prom, measurement, usage, rewrite, error) < 0)
        return -1;
    /* Pricing and storing take large blocks, for which the tally's many small ones are of no use. */
    if (usage->resources.count >= WORTH_TRIMMING)
        malloc_trim(0);
    if (!*measurement->recipe->used || !usage->resources.count)
        return 0;
    return measure_used(prom, measurement, !usage->from_source, usage, error);
}
