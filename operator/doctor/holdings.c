#include "doctor/holdings.h"

#include <string.h>

#include "base/text.h"
#include "diagnose/selectors.h"

/* In order of preference: `namespace` and `pod` may be those of the exporter. */
static const char *const NAMESPACE_LABELS[] = {"exported_namespace", "podnamespace", "namespace", NULL};
static const char *const POD_LABELS[] = {"exported_pod", "podname", "pod_name", "podName", "pod", NULL};
static const char *const DEVICE_LABELS[] = {"device_uuid", "deviceuuid", "UUID", "vdie_id", "devID", NULL};

static const char *first_of(const Pairs *row, const char *const *labels)
{
    while (*labels && !pairs_get(row, *labels))
        labels++;
    return *labels ? pairs_get(row, *labels) : NULL;
}

static const Answer *ask_holders(Probe *probe, const char *metric)
{
    const char *const *const lists[] = {NAMESPACE_LABELS, POD_LABELS, DEVICE_LABELS};
    AUTO(buffer_done) Buffer labels = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const char *const *label = lists[i]; *label; label++) {
            buffer_separate(&labels, ", ");
            buffer_add(&labels, *label);
        }
    }
    return probe_ask(probe, arena_printf(&probe->arena, "count by (%s) (%s)", labels.data, metric));
}

/* Each part of each resource's name, alone and as "namespace/part". A MIG instance, GPU-a[1-0], counts as its card. */
static void add_parts(const char *namespace, const char *name, Arena *arena, Map *parts)
{
    char *rest = arena_strdup(arena, name);
    for (const char *part; (part = strsep(&rest, "/["));) {
        map_entry(parts, part);
        map_entry(parts, arena_printf(arena, "%s/%s", namespace, part));
    }
}

static void add_holder(const Pairs *row, const Map *parts, Arena *arena, Holdings *holdings)
{
    const char *pod = first_of(row, POD_LABELS), *namespace = first_of(row, NAMESPACE_LABELS);
    const char *device = text_or(first_of(row, DEVICE_LABELS), "");
    device = arena_strndup(arena, device, strcspn(device, "["));
    if (*device && map_has(parts, device))
        map_entry(&holdings->devices, device);
    if (!pod || !namespace)
        return;
    const char *key = arena_printf(arena, "%s/%s", namespace, pod);
    /* A resource may be named by its device alone. Then only a label that cannot be the exporter's own will do. */
    bool by_device =
        *device && pod != pairs_get(row, "pod") && map_has(parts, arena_printf(arena, "%s/%s", namespace, device));
    if (by_device || map_has(parts, key))
        map_entry(&holdings->pods, key);
}

const char *holdings_gather(const Reading *reading, Holdings *holdings)
{
    Probe *probe = reading->probe;
    const Mappers *mappers = &reading->live.usage.mappers;
    const Answer *billed = probe_group(probe, reading->live.usage.query,
                                       COLUMNS({"slark_cluster", mappers->cluster}, {"slark_name", mappers->name},
                                               {"slark_namespace", mappers->namespace}));
    if (billed->failure)
        return billed->failure;
    AUTO(map_done) Map parts = {0};
    ARRAY_FOREACH (row, &billed->rows)
        if (text_equal(text_or(pairs_get(row, "slark_cluster"), reading->cluster->name), reading->cluster->name))
            add_parts(text_or(pairs_get(row, "slark_namespace"), ""), pairs_get(row, "slark_name"), &probe->arena,
                      &parts);

    AUTO(map_done) Map metrics = {0};
    Selectors selectors = selectors_of(reading->expanded.usage.query, &probe->arena);
    ARRAY_FOREACH (selector, &selectors)
        map_entry(&metrics, selector->metric);
    MAP_FOREACH (metric, &metrics) {
        const Answer *holders = ask_holders(probe, metric->key);
        if (holders->failure)
            return holders->failure;
        ARRAY_FOREACH (row, &holders->rows)
            add_holder(row, &parts, &probe->arena, holdings);
    }
    return NULL;
}

void holdings_done(Holdings *holdings)
{
    map_done(&holdings->pods);
    map_done(&holdings->devices);
}

/* The keys of `map` that are in `other`, or those that are not; joined. */
static const char *join_keys(const Map *map, const Map *other, bool within, Arena *arena)
{
    AUTO(array_done) Strings keys = {0};
    MAP_FOREACH (entry, map)
        if (map_has(other, entry->key) == within)
            *ARRAY_PUSH(&keys) = entry->key;
    return names_join(&keys, "", arena);
}

Finding holdings_judge_pods(const Holdings *holdings, const Map *pods, Arena *arena)
{
    const char *gone = join_keys(&holdings->pods, pods, false, arena);
    if (!*gone)
        return (Finding){SEVERITY_OK, .message = "every pod that is charged exists"};
    return (Finding){
        SEVERITY_BROKEN,
        .message = arena_printf(arena,
                                "pods that no longer exist are still charged: %s. One that has just ended may linger "
                                "for 5 minutes; after that, restart the exporter (for HAMi, its scheduler)",
                                gone)};
}

enum { ASPECT_MEMORY = 1, ASPECT_CORES = 2 };

static int aspects_of(const char *unit)
{
    if (strstr(unit, "Gi") || strstr(unit, "Mi") || strstr(unit, "GB") || strcasestr(unit, "byte"))
        return ASPECT_MEMORY;
    if (strcasestr(unit, "core") || strcasestr(unit, "percent") || strchr(unit, '%'))
        return ASPECT_CORES;
    return ASPECT_MEMORY | ASPECT_CORES;
}

bool units_overlap(const char *left, const char *right)
{
    return (aspects_of(left) & aspects_of(right)) != 0;
}

const char *holdings_shared(const Holdings *left, const Holdings *right, Arena *arena)
{
    return join_keys(&left->devices, &right->devices, true, arena);
}
