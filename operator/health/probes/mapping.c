#include "health/probes/mapping.h"

#include "api/conditions.h"
#include "base/text.h"

typedef struct {
    const char *mapper, *label, *consequence;
    Severity severity;
} Misfit;

static Misfit find_misfit(const Mapping *mapping, const Mappers *mappers)
{
    if (mapping->nameless)
        return (Misfit){"name", mappers->name, "the hour fails", SEVERITY_BROKEN};
    if (!text_empty(mappers->namespace) && !mapping->any_namespace)
        return (Misfit){"namespace", mappers->namespace, "no namespace is charged", SEVERITY_BROKEN};
    if (!text_empty(mappers->project) && !mapping->any_project)
        return (Misfit){"project", mappers->project, "no project is charged", SEVERITY_BROKEN};
    if (!text_empty(mappers->cluster) && !mapping->any_cluster)
        return (Misfit){"cluster", mappers->cluster, "slark drops them, though the operator bills them",
                        SEVERITY_WARNING};
    return (Misfit){0};
}

static const char *sample_labels(Probe *probe, const char *query)
{
    const Answer *sample = probe_ask(probe, arena_printf(&probe->arena, "topk(1, group without () (%s\n))", query));
    AUTO(array_done) Strings names = {0};
    ARRAY_FOREACH (row, &sample->rows)
        ARRAY_FOREACH (label, row)
            *ARRAY_PUSH(&names) = label->name;
    return names_join(&names, "", &probe->arena);
}

Mapping mapping_gather(Probe *probe, const MappedQuery *query, const char *cluster)
{
    const Mappers *mappers = &query->mappers;
    const Answer *answer =
        probe_group(probe, query->query,
                    COLUMNS({PROBE_CLUSTER, mappers->cluster}, {PROBE_HAS "name", mappers->name},
                            {PROBE_HAS "namespace", mappers->namespace}, {PROBE_HAS "project", mappers->project}));
    Mapping mapping = {.failure = answer->failure, .malformed = answer->malformed, .labels = ""};
    AUTO(array_done) Strings others = {0};
    ARRAY_FOREACH (row, &answer->rows) {
        const char *named = pairs_get(row, PROBE_CLUSTER);
        if (!row_is_of_cluster(row, cluster)) {
            *ARRAY_PUSH(&others) = named;
            continue;
        }
        mapping.any = true;
        mapping.nameless |= !text_empty(mappers->name) && !pairs_get(row, PROBE_HAS "name");
        mapping.any_namespace |= pairs_get(row, PROBE_HAS "namespace") != NULL;
        mapping.any_project |= pairs_get(row, PROBE_HAS "project") != NULL;
        mapping.any_cluster |= named != NULL;
    }
    mapping.other_clusters = names_join(&others, "\"", &probe->arena);
    if (mapping.any && find_misfit(&mapping, mappers).mapper)
        mapping.labels = sample_labels(probe, query->query);
    return mapping;
}

Finding mapping_judge(const Mapping *mapping, const Mappers *mappers, const char *field, const char *cluster,
                      Arena *arena)
{
    if (!mapping->any && *mapping->other_clusters)
        return (Finding){SEVERITY_BROKEN, REASON_WRONG_CLUSTER,
                         arena_printf(arena,
                                      "no series is of cluster \"%s\"; label %s has %s. Use the right one as "
                                      "--cluster-name and in the CostModel's clusters",
                                      cluster, mappers->cluster, mapping->other_clusters)};
    Misfit misfit = mapping->any ? find_misfit(mapping, mappers) : (Misfit){0};
    if (!misfit.mapper)
        return (Finding){SEVERITY_OK, REASON_FOUND, "there are series, and the mappers fit them"};
    if (text_empty(mapping->labels))
        return (Finding){
            misfit.severity, REASON_MISSING_LABEL,
            arena_printf(
                arena,
                "series lack the label \"%s\", so %s. One has no labels at all: keep it in the by (...) of %s.query",
                misfit.label, misfit.consequence, field)};
    return (Finding){misfit.severity, REASON_MISSING_LABEL,
                     arena_printf(arena,
                                  "series lack the label \"%s\", so %s. Set %s.mappers.%s to a label they have: %s",
                                  misfit.label, misfit.consequence, field, misfit.mapper, mapping->labels)};
}
