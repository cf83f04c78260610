#include "health/doctor/holdings.h"

#include <string.h>

#include "base/text.h"

#define ANY_NAMESPACE "*"

/* In order of preference: `namespace` and `pod` may be those of the exporter. */
static const char *const NAMESPACE_LABELS[] = {"pod_namespace", "exported_namespace", "podnamespace", "namespace",
                                               NULL};
static const char *const POD_LABELS[] = {"exported_pod", "podname", "pod_name", "podName", "pod", NULL};
static const char *const DEVICE_LABELS[] = {"device_uuid", "deviceuuid", "UUID", "uuid", "vdie_id", "devID", NULL};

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

static const char *device_of(const Pairs *row, Arena *arena)
{
    const char *device = text_or(first_of(row, DEVICE_LABELS), "");
    return arena_strndup(arena, device, strcspn(device, "["));
}

/* The row's pod as a key of Holdings, or NULL if it has none that is billed. */
static const char *billed_pod(const Pairs *row, const Map *parts, Arena *arena)
{
    const char *pod = first_of(row, POD_LABELS), *namespace = first_of(row, NAMESPACE_LABELS);
    /* Volcano tells no namespace: the one on its series is the scheduler's. */
    if (pod && pod == pairs_get(row, "podName"))
        return map_has(parts, pod) ? arena_printf(arena, ANY_NAMESPACE "/%s", pod) : NULL;
    if (!pod || !namespace)
        return NULL;
    const char *key = arena_printf(arena, "%s/%s", namespace, pod), *device = device_of(row, arena);
    /* A resource may be named by its device alone. Then only a label that cannot be the exporter's own will do. */
    bool by_device =
        *device && pod != pairs_get(row, "pod") && map_has(parts, arena_printf(arena, "%s/%s", namespace, device));
    return by_device || map_has(parts, key) ? key : NULL;
}

bool selector_is_of_dcgm(const Selector *selector)
{
    return strcasestr(selector->metric, "dcgm_") != NULL;
}

static const char *add_holders(Probe *probe, const Selector *selector, const Map *parts, Holdings *holdings)
{
    const char *metric = selector->metric;
    Arena *arena = &probe->arena;
    const Answer *present = ask_holders(probe, metric);
    ARRAY_FOREACH (row, &present->rows) {
        const char *device = device_of(row, arena), *pod = billed_pod(row, parts, arena);
        if (*device && map_has(parts, device))
            map_entry(&holdings->devices, device);
        if (*device && (pod || map_has(parts, device)) && !selector_is_of_dcgm(selector))
            map_entry(&holdings->allotted, device);
        if (pod)
            map_entry(&holdings->pods, pod);
    }
    if (!present->rows.count)
        return present->failure;
    const Answer *recent = ask_holders(probe, arena_printf(arena, "last_over_time(%s[" RECENT "])", metric));
    ARRAY_FOREACH (row, &recent->rows) {
        const char *pod = billed_pod(row, parts, arena);
        if (pod)
            map_entry(&holdings->recent, pod);
    }
    return recent->failure;
}

const char *holdings_gather(const Reading *reading, Holdings *holdings)
{
    Probe *probe = reading->probe;
    const Mappers *mappers = &reading->live.usage.mappers;
    const Answer *billed = probe_group(
        probe, reading->live.usage.query,
        COLUMNS({PROBE_CLUSTER, mappers->cluster}, {PROBE_NAME, mappers->name}, {PROBE_NAMESPACE, mappers->namespace}));
    if (billed->failure)
        return billed->failure;
    AUTO(map_done) Map parts = {0};
    ARRAY_FOREACH (row, &billed->rows)
        if (row_is_of_cluster(row, reading->cluster->name))
            add_parts(text_or(pairs_get(row, PROBE_NAMESPACE), ""), pairs_get(row, PROBE_NAME), &probe->arena, &parts);

    AUTO(map_done) Map metrics = {0};
    Selectors selectors = selectors_of(reading->expanded.usage.query, &probe->arena);
    ARRAY_FOREACH (selector, &selectors)
        map_entry(&metrics, selector->metric)->value = selector;
    MAP_FOREACH (metric, &metrics) {
        const char *failure = add_holders(probe, metric->value, &parts, holdings);
        if (failure)
            return failure;
    }
    return NULL;
}

void holdings_done(Holdings *holdings)
{
    map_done(&holdings->pods);
    map_done(&holdings->recent);
    map_done(&holdings->devices);
    map_done(&holdings->allotted);
}

Finding holdings_judge_pods(const Holdings *holdings, const Map *pods, Arena *arena)
{
    AUTO(map_done) Map anywhere = {0};
    MAP_FOREACH (pod, pods)
        map_entry(&anywhere, arena_printf(arena, ANY_NAMESPACE "%s", pod->key + strcspn(pod->key, "/")));
    AUTO(array_done) Strings charged = {0};
    AUTO(array_done) Strings ended = {0};
    MAP_FOREACH (pod, &holdings->pods) {
        Strings *gone = map_has(&holdings->recent, pod->key) ? &charged : &ended;
        if (!map_has(pods, pod->key) && !map_has(&anywhere, pod->key))
            *ARRAY_PUSH(gone) = pod->key;
    }
    if (charged.count)
        return (Finding){SEVERITY_BROKEN,
                         .message = arena_printf(
                             arena,
                             "pods that no longer exist are still charged: %s. If the next scrape does not clear "
                             "them, restart the exporter (for HAMi and Volcano, the scheduler)",
                             names_join(&charged, "", arena))};
    if (ended.count)
        return (Finding){
            SEVERITY_WARNING,
            .message = arena_printf(arena, "pods have just ended, and their last samples count for up to 5 minutes: %s",
                                    names_join(&ended, "", arena))};
    return (Finding){SEVERITY_OK, .message = "every pod that is charged exists"};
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

bool tariff_is_free(const Tariff *tariff)
{
    ARRAY_FOREACH (override, &tariff->overrides)
        if (override->price.units)
            return false;
    return !tariff->price.units;
}

const char *holdings_shared(const Holdings *left, const Holdings *right, Arena *arena)
{
    AUTO(array_done) Strings shared = {0};
    MAP_FOREACH (device, &left->devices)
        if (map_has(&right->devices, device->key))
            *ARRAY_PUSH(&shared) = device->key;
    return names_join(&shared, "", arena);
}
