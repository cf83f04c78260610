#include "billing/attribute/namespaces.h"

#include "base/clock.h"
#include "base/text.h"
#include "ledger/lines.h"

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
static void add_sighting(Sightings *sightings, const char *name, const KubeObject *namespace, const Settings *settings)
{
    NamedSighting *added = ARRAY_PUSH(sightings);
    text_copy(added->name, sizeof added->name, name);
    added->sighting = (Sighting){resident_of(namespace, settings), settings->project_label,
                                 namespace ? namespace->created : 0, clock_now()};
}

bool namespace_log_observe(NamespaceLog *log, const KubeObject *before, const KubeObject *after)
{
    const Resident was = resident_of(before, log->settings), is = resident_of(after, log->settings);
    const KubeObject *named = after ? after : before;
    if (!named || residents_equal(&was, &is))
        return false;
    LOCKED(&log->mutex);
    add_sighting(&log->unsaved, named->name, after, log->settings);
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
    for (size_t i = count; i < log->unsaved.count; i++)
        *ARRAY_PUSH(&rest) = log->unsaved.items[i];
    array_done(&log->unsaved);
    log->unsaved = rest;
}

static void add_present_state(Sightings *sightings, Ledger *ledger, KubeInformer *cache, const Settings *settings)
{
    AUTO(kube_objects_done) KubeObjects present = kube_informer_list(cache);
    AUTO(map_done) Map names = {0};
    ledger_lasting_namespaces(ledger, settings->cluster_name, &names);
    ARRAY_FOREACH (namespace, &present)
        map_entry(&names, (*namespace)->name);
    MAP_FOREACH (name, &names)
        add_sighting(sightings, name->key, kube_objects_find(&present, NULL, name->key), settings);
}

static void store(const Sightings *sightings, Ledger *ledger, const char *biller)
{
    AUTO(map_done) Map names = {0};
    AUTO(map_done) Map changed = {0};
    ARRAY_FOREACH (named, sightings)
        map_entry(&names, named->name);
    AUTO(namespace_histories_done) NamespaceHistories histories = ledger_namespace_histories(ledger, biller, &names);
    ARRAY_FOREACH (named, sightings)
        if (history_note(namespace_history(&histories, named->name), &named->sighting))
            map_entry(&changed, named->name);
    MAP_FOREACH (name, &changed)
        ledger_save_namespace(ledger, biller, name->key, namespace_history(&histories, name->key));
}

int namespace_log_save(NamespaceLog *log, Ledger *ledger, KubeInformer *cache, Error *error)
{
    AUTO(array_done) Sightings sightings = copy_unsaved(log);
    size_t observed = sightings.count;
    if (!observed && !cache)
        return 0;
    ledger_begin(ledger, LEDGER_WRITE);
    if (cache)
        add_present_state(&sightings, ledger, cache, log->settings);
    store(&sightings, ledger, log->settings->cluster_name);
    if (ledger_end(ledger, error) < 0)
        return -1;
    forget_saved(log, observed);
    return 0;
}

void namespace_log_done(NamespaceLog *log)
{
    array_done(&log->unsaved);
}

static bool note_billed(void *billed, const StoredSubtotal *stored)
{
    MapEntry *entry = map_entry(billed, stored->subtotal.account.namespace);
    entry->value = entry->value ? entry->value : xstrdup(stored->subtotal.account.project);
    return true;
}

void namespaces_attribute(Ledger *ledger, const Settings *settings, const Hour *hour, Usage *usage)
{
    AUTO(map_done) Map projects = {0};
    AUTO(map_done_values) Map billed = {0};
    ARRAY_FOREACH (resource, &usage->resources)
        map_entry(&projects, resource->account.namespace);
    if (hour->result.id)
        ledger_visit_subtotals(ledger, hour->result.id, NULL, note_billed, &billed);
    AUTO(namespace_histories_done)
    NamespaceHistories histories = ledger_namespace_histories(ledger, settings->cluster_name, &projects);

    MAP_FOREACH (entry, &projects)
        entry->value = arena_strdup(&usage->arena, history_project(namespace_history(&histories, entry->key),
                                                                   hour->id.start, settings->project_label,
                                                                   map_get(&billed, entry->key), hour->correction));
    ARRAY_FOREACH (resource, &usage->resources)
        resource->account.project = map_get(&projects, resource->account.namespace);
}
