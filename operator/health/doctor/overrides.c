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

static const char *labels_in(const Pairs *row, const Pairs *labels, Arena *arena)
{
    AUTO(json_freep) cJSON *values = cJSON_CreateObject();
    ARRAY_FOREACH (label, labels)
        if (pairs_get(row, label->value))
            cJSON_AddStringToObject(values, label->name, pairs_get(row, label->value));
    return json_print_to(values, arena);
}

static void add_label_columns(const Pairs *labels, Arena *arena, Pairs *columns)
{
    ARRAY_FOREACH (label, labels)
        *ARRAY_PUSH(columns) = (Pair){label->value, arena_printf(arena, "label_%s", label->name)};
}

/* Each row is one resource if `named`, and otherwise one account. */
static const Answer *ask_accounts(const Reading *reading, const Pairs *labels, bool named)
{
    bool labelled = labels->count && !text_empty(reading->live.labels.query);
    const MappedQuery *query = labelled ? labels_query(reading) : &reading->live.usage;
    const Mappers *usage = &reading->live.usage.mappers;
    AUTO(array_done) Pairs columns = {0};
    *ARRAY_PUSH(&columns) = (Pair){PROBE_CLUSTER, query->mappers.cluster};
    *ARRAY_PUSH(&columns) = (Pair){PROBE_PROJECT, text_or(query->mappers.project, usage->project)};
    *ARRAY_PUSH(&columns) = (Pair){PROBE_NAMESPACE, text_or(query->mappers.namespace, usage->namespace)};
    *ARRAY_PUSH(&columns) = (Pair){PROBE_NAME, named ? query->mappers.name : ""};
    if (labelled)
        add_label_columns(labels, &reading->probe->arena, &columns);
    return probe_group(reading->probe, query->query, &columns);
}

static const Answer *ask_idle_accounts(const Reading *reading, const Pairs *labels)
{
    AUTO(array_done) Pairs columns = {0};
    *ARRAY_PUSH(&columns) = (Pair){PROBE_CLUSTER, reading->live.usage.mappers.cluster};
    *ARRAY_PUSH(&columns) = (Pair){PROBE_NAME, reading->live.capacity.by};
    add_label_columns(labels, &reading->probe->arena, &columns);
    return reading_group(reading, reading->live.capacity.query, reading->expanded.capacity.query, &columns);
}

static bool tests_dimensions(const Tariff *tariff)
{
    ARRAY_FOREACH (override, &tariff->overrides)
        if (override->dimensions.count)
            return true;
    return false;
}

static bool is_for_other_clusters(const Override *override, const Reading *reading)
{
    bool other = false;
    ARRAY_FOREACH (cluster, &reading->model->clusters)
        other |= strings_contain(&override->clusters, cluster->name);
    return other && !strings_contain(&override->clusters, reading->cluster->name);
}

/* Returns why the accounts could not be read, or NULL. */
static const char *match_accounts(const Inventory *inventory, const Reading *reading, const Census *census, bool idle,
                                  Matches *matches)
{
    Arena *arena = &reading->probe->arena;
    AUTO(array_done) Pairs labels = label_columns(matches->tariff, arena);
    const Answer *answer =
        idle ? ask_idle_accounts(reading, &labels) : ask_accounts(reading, &labels, tests_dimensions(matches->tariff));
    ARRAY_FOREACH (row, &answer->rows) {
        if (!row_is_of_cluster(row, reading->cluster->name))
            continue;
        Account account = idle ? (Account){IDLE, IDLE, NULL, NULL} : census_account(inventory, reading, row);
        const Resource *known = census_find(census, account.namespace, text_or(pairs_get(row, PROBE_NAME), ""));
        account = known ? known->account : account;
        account.labels = labels_in(row, &labels, arena);
        matches_add(matches, reading->cluster->name, &account);
    }
    return answer->failure;
}

Finding overrides_check(const Inventory *inventory, ListingCache *listings, const Reading *reading, const Price *price)
{
    Arena *arena = &reading->probe->arena;
    const Tariff *tariff = &price->tariff;
    AUTO(census_done) Census census = {0};
    AUTO(matches_done) Matches matches = {.tariff = tariff};
    const char *failure = tests_dimensions(tariff) ? census_take(inventory, listings, reading, price, &census) : NULL;
    if (!failure && census.usage.coverage.undescribed)
        failure = "a dimension lacks the labels of one of its sources; see the CostModel's allowlist";
    if (!failure)
        failure = match_accounts(inventory, reading, &census, false, &matches);
    if (!failure && price->idle && *reading->live.capacity.query)
        failure = match_accounts(inventory, reading, &census, true, &matches);
    if (failure)
        return finding_unchecked(failure, arena);

    AUTO(buffer_done) Buffer misses = {0};
    for (size_t i = 0; i < tariff->overrides.count; i++)
        if (!is_for_other_clusters(&tariff->overrides.items[i], reading) && matches_explain_miss(&matches, i, &misses))
            buffer_add(&misses, ". ");
    if (!misses.length)
        return (Finding){SEVERITY_OK, .message = "each matches something that is in use"};
    return (Finding){SEVERITY_WARNING,
                     .message = arena_printf(arena, "%sValues must match exactly, and only what is in use now is seen",
                                             misses.data)};
}
