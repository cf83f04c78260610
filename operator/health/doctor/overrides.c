#include "health/doctor/overrides.h"

#include "base/text.h"
#include "billing/price/matches.h"
#include "health/probes/mapping.h"

#define LABEL_COLUMN "slark_label_"

/* The labels query may use a record that is not running, though the usage query does not. */
static const MappedQuery *labels_query(const Reading *reading)
{
    const Answer *answer = probe_group(reading->probe, reading->live.labels.query, &(Pairs){0});
    return answer->failure || answer->rows.count ? &reading->live.labels : &reading->expanded.labels;
}

Finding labels_check(const Reading *reading, const Tariff *tariff)
{
    Arena *arena = &reading->probe->arena;
    Severity severity = tariff && tariff_needs_labels(tariff) ? SEVERITY_BROKEN : SEVERITY_WARNING;
    if (text_empty(reading->live.labels.query))
        return severity == SEVERITY_BROKEN
                   ? (Finding){severity, .message = "the price has label overrides, and the method no labels.query. "
                                                    "Add one whose series have label_* labels"}
                   : (Finding){SEVERITY_OK, .message = "the method has no price labels"};

    const MappedQuery *query = labels_query(reading);
    Mapping mapping = mapping_gather(reading->probe, query, reading->cluster->name);
    if (mapping.failure)
        return (Finding){SEVERITY_BROKEN, .message = arena_printf(arena, "labels.query fails: %s", mapping.failure)};
    if (!mapping.any && !*mapping.other_clusters)
        return (Finding){severity, .message = "labels.query gives nothing, so no label override can match. It must "
                                              "have a series for each resource"};
    return mapping_judge(&mapping, &query->mappers, "labels", reading->cluster->name, arena);
}

/* The labels that the overrides name, each paired with the column that holds it. */
static Pairs label_columns(const Tariff *tariff, Arena *arena)
{
    Pairs columns = {0};
    ARRAY_FOREACH (override, &tariff->overrides) {
        ARRAY_FOREACH (label, &override->labels) {
            if (pairs_get(&columns, label->name))
                continue;
            const char *column = arena_printf(arena, LABEL_COLUMN "%zu", columns.count);
            *ARRAY_PUSH(&columns) = (Pair){label->name, column};
        }
    }
    pairs_sort(&columns);
    return columns;
}

static Account account_of(const Inventory *inventory, const Reading *reading, const Pairs *row, const Pairs *labels)
{
    AUTO(json_freep) cJSON *values = cJSON_CreateObject();
    ARRAY_FOREACH (label, labels)
        if (pairs_get(row, label->value))
            cJSON_AddStringToObject(values, label->name, pairs_get(row, label->value));
    const Mappers *mappers = &reading->live.usage.mappers;
    const char *namespace = text_or(pairs_get(row, "slark_namespace"), *mappers->namespace ? UNATTRIBUTED : "");
    const char *project = pairs_get(row, "slark_project");
    if (!*mappers->project && text_equal(reading->cluster->name, inventory->settings->cluster_name))
        project = map_get(&inventory->projects, namespace);
    return (Account){text_or(project, ""), namespace, .labels = json_print_to(values, &reading->probe->arena)};
}

static const Answer *ask_accounts(const Reading *reading, const Pairs *labels)
{
    bool labelled = labels->count && !text_empty(reading->live.labels.query);
    const MappedQuery *query = labelled ? labels_query(reading) : &reading->live.usage;
    const Mappers *usage = &reading->live.usage.mappers;
    AUTO(array_done) Pairs columns = {0};
    *ARRAY_PUSH(&columns) = (Pair){PROBE_CLUSTER, query->mappers.cluster};
    *ARRAY_PUSH(&columns) = (Pair){"slark_project", text_or(query->mappers.project, usage->project)};
    *ARRAY_PUSH(&columns) = (Pair){"slark_namespace", text_or(query->mappers.namespace, usage->namespace)};
    ARRAY_FOREACH (label, labels)
        if (labelled)
            *ARRAY_PUSH(&columns) = (Pair){label->value, arena_printf(&reading->probe->arena, "label_%s", label->name)};
    return probe_group(reading->probe, query->query, &columns);
}

Finding overrides_check(const Inventory *inventory, const Reading *reading, const Tariff *tariff)
{
    Arena *arena = &reading->probe->arena;
    AUTO(array_done) Pairs labels = label_columns(tariff, arena);
    const Answer *answer = ask_accounts(reading, &labels);
    if (answer->failure)
        return (Finding){SEVERITY_WARNING, .message = arena_printf(arena, "not checked: %s", answer->failure)};

    AUTO(matches_done) Matches matches = {.tariff = tariff};
    ARRAY_FOREACH (row, &answer->rows) {
        if (!row_is_of_cluster(row, reading->cluster->name))
            continue;
        Account account = account_of(inventory, reading, row, &labels);
        matches_add(&matches, reading->cluster->name, &account);
    }
    AUTO(buffer_done) Buffer misses = {0};
    for (size_t i = 0; i < tariff->overrides.count; i++)
        if (matches_explain_miss(&matches, i, &misses))
            buffer_add(&misses, ". ");
    if (!misses.length)
        return (Finding){SEVERITY_OK, .message = "each matches something that is in use"};
    return (Finding){SEVERITY_WARNING,
                     .message = arena_printf(arena, "%sValues must match exactly, and only what is in use now is seen",
                                             misses.data)};
}
