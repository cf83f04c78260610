#include "health/probes/clusters.h"

#include "api/conditions.h"
#include "base/text.h"
#include "prom/selectors.h"

#define CLUSTER_LABEL "cluster"

/* Appends a term for each new selector of the query. Returns whether one of them asks for one cluster. */
static bool add_terms(const char *query, Arena *arena, Map *terms)
{
    bool picks = false;
    Selectors selectors = selectors_of(query, arena);
    ARRAY_FOREACH (selector, &selectors) {
        ARRAY_FOREACH (matcher, &selector->matchers)
            picks |= text_equal(matcher->label, CLUSTER_LABEL) && text_equal(matcher->comparison, "=");
        map_entry(terms, selector_text(selector, selector->matchers.count, arena));
    }
    return picks;
}

Finding clusters_check(Probe *probe, const Recipe *written, const Recipe *expanded)
{
    Arena *arena = &probe->arena;
    AUTO(map_done) Map terms = {0};
    if (!text_empty(probe->prom.selector) || *written->usage.mappers.cluster ||
        add_terms(written->usage.query, arena, &terms) || add_terms(expanded->usage.query, arena, &terms) ||
        !map_count(&terms))
        return (Finding){0};

    AUTO(buffer_done) Buffer query = {0};
    MAP_FOREACH (term, &terms) {
        buffer_separate(&query, " or ");
        buffer_printf(&query, "count by (" CLUSTER_LABEL ") (%s)", term->key);
    }
    const Answer *answer = probe_ask(probe, query.data);
    AUTO(array_done) Strings clusters = {0};
    ARRAY_FOREACH (row, &answer->rows)
        if (pairs_get(row, CLUSTER_LABEL))
            *ARRAY_PUSH(&clusters) = pairs_get(row, CLUSTER_LABEL);
    if (clusters.count < 2)
        return (Finding){0};
    const char *names = names_join(&clusters, "\"", arena);
    return (Finding){
        SEVERITY_BROKEN, REASON_SEVERAL_CLUSTERS,
        arena_printf(arena,
                     "the series are of several clusters, and all are billed to this one: label " CLUSTER_LABEL
                     " has %s. Pick one with --prometheus-selector or the cluster's prometheus.selector, as "
                     "in " CLUSTER_LABEL "=\"%.63s\", and correct the hours so far with remeasure: true",
                     names, clusters.items[0])};
}
