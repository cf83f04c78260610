#include "health/probes/metrics.h"

#include "api/conditions.h"
#include "base/text.h"
#include "health/probes/clusters.h"
#include "health/probes/mapping.h"
#include "health/probes/silence.h"

const char *presence_name(Presence presence)
{
    static const char *const names[] = {"Found", "Idle", "Missing"};
    return names[presence];
}

typedef struct {
    Mapping usage, coverage;
    Presence presence;
} Look;

static MappedQuery coverage_of(const Recipe *recipe)
{
    return (MappedQuery){recipe->coverage, {.cluster = recipe->usage.mappers.cluster}};
}

static Look look(Probe *probe, const Recipe *recipe, const char *cluster)
{
    Look seen = {.usage = mapping_gather(probe, &recipe->usage, cluster)};
    const MappedQuery coverage = coverage_of(recipe);
    if (!seen.usage.failure && !text_empty(coverage.query))
        seen.coverage = mapping_gather(probe, &coverage, cluster);
    seen.presence = seen.usage.any ? METRICS_FOUND : seen.coverage.any ? METRICS_IDLE : METRICS_MISSING;
    return seen;
}

static bool failed(const Look *seen)
{
    return seen->usage.failure || seen->coverage.failure;
}

/* `records` are those that were written out. A position in the expansion would mean nothing to their author. */
static Finding explain_failure(Probe *probe, const Look *seen, const Pairs *records)
{
    if (probe->down)
        return (Finding){SEVERITY_BROKEN, REASON_UNREACHABLE, probe->down};
    const Mapping *mapping = seen->usage.failure ? &seen->usage : &seen->coverage;
    const char *place = seen->usage.failure ? "usage.query" : "meter.coverage", *failure = mapping->failure;
    ARRAY_FOREACH (record, records) {
        const Answer *answer = mapping->malformed ? probe_group(probe, record->value, &(Pairs){0}) : NULL;
        if (answer && answer->malformed) {
            place = arena_printf(&probe->arena, "the expr of %s", record->name);
            failure = answer->failure;
            break;
        }
    }
    return (Finding){SEVERITY_BROKEN, REASON_QUERY_FAILED, arena_printf(&probe->arena, "%s fails: %s", place, failure)};
}

/* Why coverage gives nothing, as recorded or at the source; NULL if it answers or the method has none. */
static const char *coverage_silence(const Reading *reading, const Look *seen)
{
    Probe *probe = reading->probe;
    const MappedQuery query = coverage_of(&reading->expanded);
    if (seen->coverage.any || text_empty(query.query))
        return NULL;
    Mapping mapping = mapping_gather(probe, &query, reading->cluster->name);
    if (mapping.any || mapping.failure)
        return mapping.failure;
    if (*mapping.other_clusters)
        return mapping_judge(&mapping, &query.mappers, "usage", reading->cluster->name, &probe->arena).message;
    Silence silence = silence_gather(probe, query.query);
    return silence_judge(&silence, false, true, &probe->arena).message;
}

static Finding explain_usage(const Reading *reading, const Look *seen)
{
    Arena *arena = &reading->probe->arena;
    Finding finding =
        mapping_judge(&seen->usage, &reading->method->usage.mappers, "usage", reading->cluster->name, arena);
    /* The exporter that coverage misses may be the one that supplies a label, so this comes before a mapper's fault. */
    const char *cause = seen->usage.nameless ? NULL : coverage_silence(reading, seen);
    if (!cause)
        return finding;
    bool misfit = finding.severity == SEVERITY_BROKEN;
    return (Finding){misfit ? SEVERITY_BROKEN : SEVERITY_WARNING, REASON_NO_COVERAGE,
                     arena_printf(arena, "there is usage%s, but meter.coverage gives nothing, so hours are Partial: %s",
                                  misfit ? " that lacks a mapped label" : "", cause)};
}

static Finding explain(const Reading *reading, const Look *seen)
{
    Probe *probe = reading->probe;
    if (seen->usage.any)
        return explain_usage(reading, seen);
    /* Coverage that names this cluster shows that the name is right, and the cluster merely idle. */
    if (*seen->usage.other_clusters && !seen->coverage.any_cluster)
        return mapping_judge(&seen->usage, &reading->method->usage.mappers, "usage", reading->cluster->name,
                             &probe->arena);
    Silence silence = silence_gather(probe, reading->expanded.usage.query);
    if (probe->down)
        return (Finding){SEVERITY_BROKEN, REASON_UNREACHABLE, probe->down};
    return silence_judge(&silence, seen->presence == METRICS_IDLE, reading->model != NULL, &probe->arena);
}

/* Only that it can be asked. What it finds is a matter for the hours. */
static Finding check_gaps(const Reading *reading)
{
    Probe *probe = reading->probe;
    const char *failure = NULL;
    if (*reading->live.gaps)
        probe_finds(probe, reading->live.gaps, &failure);
    if (!failure)
        return (Finding){0};
    return (Finding){SEVERITY_BROKEN, REASON_QUERY_FAILED,
                     arena_printf(&probe->arena, "meter.gaps fails: %s", failure)};
}

/* Sets the reading's recipes and presence. */
static Finding examine(Reading *reading, const Recipe *recipe)
{
    Probe *probe = reading->probe;
    reading->live = reading->expanded = *recipe;
    Error error;
    if (recipe_expand(recipe, &probe->arena, &reading->expanded, &error) < 0)
        return (Finding){SEVERITY_BROKEN, REASON_QUERY_FAILED, arena_strdup(&probe->arena, error.message)};

    Look seen = look(probe, recipe, reading->cluster->name);
    if (failed(&seen))
        return explain_failure(probe, &seen, &(Pairs){0});
    if (seen.presence != METRICS_FOUND && recipe->records.count) {
        Look at_source = look(probe, &reading->expanded, reading->cluster->name);
        if (failed(&at_source))
            return explain_failure(probe, &at_source, &recipe->records);
        if (at_source.presence < seen.presence ||
            (at_source.presence == seen.presence && !*seen.usage.other_clusters)) {
            seen = at_source;
            reading->live = reading->expanded;
        }
    }
    reading->presence = seen.presence;
    Finding fault = check_gaps(reading);
    if (fault.severity)
        return fault;
    Finding finding = explain(reading, &seen);
    if (finding.severity != SEVERITY_BROKEN && seen.usage.any)
        fault = clusters_check(probe, recipe, &reading->expanded);
    return fault.severity ? fault : finding;
}

static Reading read_one(Probes *probes, const Plan *plan, const Method *method, const Cluster *cluster,
                        const CostModel *model)
{
    Probe *probe = probes_get(probes, &cluster->prometheus);
    Reading reading = {method, cluster, model, probe, .presence = METRICS_MISSING};
    Recipe recipe = recipe_of(method, &plan->records, &cluster->prometheus, &probe->arena);
    reading.finding = examine(&reading, &recipe);
    if (reading.finding.severity == SEVERITY_BROKEN)
        reading.presence = METRICS_MISSING;
    if (reading.finding.severity > SEVERITY_NOTE && !probe->down && *probe->prom.selector)
        reading.finding.message =
            arena_printf(&probe->arena, "with %s {%s}: %s",
                         text_empty(cluster->prometheus.url) ? "--prometheus-selector" : "prometheus.selector",
                         probe->prom.selector, reading.finding.message);
    if (reading.finding.severity > SEVERITY_NOTE && *text_or(cluster->prometheus.url, ""))
        reading.finding.message = arena_printf(&probe->arena, "cluster %s: %s", cluster->name, reading.finding.message);
    return reading;
}

static const Cluster *own_cluster(Probes *probes, const Plan *plan)
{
    Cluster *cluster = arena_alloc(&probes_get(probes, &(Endpoint){0})->arena, 1, sizeof *cluster);
    *cluster = (Cluster){.name = plan->cluster_name, .prometheus = {.url = "", .secret = ""}};
    return cluster;
}

Readings metrics_read(Probes *probes, const Plan *plan, const BillingItem *item)
{
    Readings readings = {0};
    ARRAY_FOREACH (method, &item->methods) {
        if (!method->enabled)
            continue;
        size_t before = readings.count;
        ARRAY_FOREACH (planned, &plan->models)
            if (model_plan_priced(planned, item->name, method->name))
                ARRAY_FOREACH (cluster, &planned->metered)
                    *ARRAY_PUSH(&readings) = read_one(probes, plan, method, cluster, planned->model);
        if (readings.count == before)
            *ARRAY_PUSH(&readings) = read_one(probes, plan, method, own_cluster(probes, plan), NULL);
    }
    return readings;
}

const Answer *reading_group(const Reading *reading, const char *live, const char *expanded, const Pairs *columns)
{
    const Answer *answer = probe_group(reading->probe, live, columns);
    return answer->failure || answer->rows.count ? answer : probe_group(reading->probe, expanded, columns);
}

bool metrics_missing(const Readings *readings)
{
    bool all = readings->count > 0;
    ARRAY_FOREACH (reading, readings) {
        if (reading->presence == METRICS_MISSING && reading->model)
            return true;
        all &= reading->presence == METRICS_MISSING;
    }
    return all;
}
