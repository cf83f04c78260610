#include "billing/attribute/namespaces.h"

#include "base/clock.h"
#include "base/text.h"
#include "billing/attribute/dimensions.h"
#include "kube/object.h"

Resident resident_of(const KubeObject *namespace, const Settings *settings)
{
    Resident resident = NOBODY;
    if (namespace) {
        text_copy(resident.uid, sizeof resident.uid, namespace->uid);
        text_copy(resident.project, sizeof resident.project,
                  json_entry(namespace->json, "metadata.labels", settings->project_label));
    }
    return resident;
}

/* `namespace` is NULL if there is none of that name. */
static void add_sighting(Sightings *sightings, const char *name, const KubeObject *namespace)
{
    NamedSighting *added = ARRAY_PUSH(sightings);
    text_copy(added->name, sizeof added->name, name);
    added->namespace = namespace;
    added->seen = clock_now();
}

static bool have_equal(const KubeObject *left, const KubeObject *right, const char *path)
{
    return json_equal(json_get(left->json, path), json_get(right->json, path));
}

bool namespace_log_observe(NamespaceLog *log, const KubeObject *before, const KubeObject *after)
{
    const KubeObject *named = after ? after : before;
    if (!named || (before && after && text_equal(before->uid, after->uid) &&
                   have_equal(before, after, "metadata.labels") && have_equal(before, after, "metadata.annotations")))
        return false;
    LOCKED(&log->mutex);
    add_sighting(&log->unsaved, named->name, after ? kube_object_retain(after) : NULL);
    return true;
}

static Sightings copy_unsaved(NamespaceLog *log)
{
    LOCKED(&log->mutex);
    Sightings copy = {0};
    ARRAY_FOREACH (sighting, &log->unsaved)
        *ARRAY_PUSH(&copy) = *sighting;
    return copy;
}

static void forget_saved(NamespaceLog *log, size_t count)
{
    LOCKED(&log->mutex);
    Sightings rest = {0};
    for (size_t i = 0; i < count; i++)
        kube_object_releasep(&log->unsaved.items[i].namespace);
    for (size_t i = count; i < log->unsaved.count; i++)
        *ARRAY_PUSH(&rest) = log->unsaved.items[i];
    array_done(&log->unsaved);
    log->unsaved = rest;
}

static void add_present_state(Sightings *sightings, Ledger *ledger, const KubeObjects *present, const char *biller)
{
    AUTO(map_done) Map names = {0};
    ledger_lasting_namespaces(ledger, biller, &names);
    ARRAY_FOREACH (namespace, present)
        map_entry(&names, (*namespace)->name);
    MAP_FOREACH (name, &names)
        add_sighting(sightings, name->key, kube_objects_find(present, NULL, name->key));
}

/* As NamespaceSpan has them. */
static const char *labels_of(const KubeObject *namespace, const Strings *annotations, Arena *arena)
{
    AUTO(array_done) Pairs labels = {0};
    JSON_FOREACH (label, json_get(namespace->json, "metadata.labels"))
        *ARRAY_PUSH(&labels) =
            (Pair){source_key(SOURCE_NAMESPACE_LABEL, label->string, arena), text_or(cJSON_GetStringValue(label), "")};
    ARRAY_FOREACH (key, annotations)
        *ARRAY_PUSH(&labels) =
            (Pair){source_key(SOURCE_NAMESPACE_ANNOTATION, *key, arena),
                   dimension_value(json_entry(namespace->json, "metadata.annotations", *key), arena)};
    return text_or(json_print_pairs(&labels, arena), "{}");
}

static void store(const Sightings *sightings, Ledger *ledger, const Settings *settings, const Strings *annotations)
{
    const char *biller = settings->cluster_name;
    AUTO(map_done) Map names = {0};
    AUTO(map_done) Map changed = {0};
    ARRAY_FOREACH (named, sightings)
        map_entry(&names, named->name);
    AUTO(namespace_histories_done) NamespaceHistories histories = ledger_namespace_histories(ledger, biller, &names);
    ARRAY_FOREACH (named, sightings) {
        const KubeObject *namespace = named->namespace;
        Sighting *sighting = arena_alloc(&histories.arena, 1, sizeof *sighting);
        *sighting =
            (Sighting){resident_of(namespace, settings), settings->project_label, namespace ? namespace->created : 0,
                       named->seen, namespace ? labels_of(namespace, annotations, &histories.arena) : ""};
        if (history_note(namespace_history(&histories, named->name), sighting))
            map_entry(&changed, named->name);
    }
    ledger_save_namespaces(ledger, biller, &changed, &histories);
}

int namespace_log_save(NamespaceLog *log, Ledger *ledger, KubeInformer *cache, const Strings *annotations, Error *error)
{
    AUTO(array_done) Sightings sightings = copy_unsaved(log);
    AUTO(kube_objects_done) KubeObjects present = cache ? kube_informer_list(cache) : (KubeObjects){0};
    size_t observed = sightings.count;
    if (!observed && !cache)
        return 0;
    ledger_begin(ledger, LEDGER_WRITE);
    if (cache)
        add_present_state(&sightings, ledger, &present, log->settings->cluster_name);
    store(&sightings, ledger, log->settings, annotations);
    if (ledger_end(ledger, error) < 0)
        return -1;
    forget_saved(log, observed);
    return 0;
}

void namespace_log_done(NamespaceLog *log)
{
    forget_saved(log, log->unsaved.count);
}
