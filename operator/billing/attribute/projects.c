#include "billing/attribute/projects.h"

#include "base/text.h"
#include "ledger/lines.h"
#include "ledger/namespaces.h"

static const char *project_of(const Projects *projects, const KubeObject *namespace)
{
    return namespace ? text_or(json_entry(namespace->json, "metadata.labels", projects->label), "") : "";
}

static void set_text(Map *map, const char *key, const char *text)
{
    MapEntry *entry = map_entry(map, key);
    free(entry->value);
    entry->value = xstrdup(text);
}

bool projects_observe(Projects *projects, const KubeObject *before, const KubeObject *after)
{
    if (!before && !after)
        return false;
    LOCKED(&projects->mutex);
    if (!after)
        set_text(&projects->deleted, before->name, project_of(projects, before));
    /* A new namespace with no project may bear the name of a deleted one that had one. */
    projects->changed |= !before || !after || !text_equal(project_of(projects, before), project_of(projects, after));
    return projects->changed;
}

static bool take_changes(Projects *projects, Map *deleted)
{
    LOCKED(&projects->mutex);
    bool changed = projects->changed;
    *deleted = projects->deleted;
    projects->deleted = (Map){0};
    projects->changed = false;
    return changed;
}

static void give_back(Projects *projects, const Map *deleted)
{
    LOCKED(&projects->mutex);
    MAP_FOREACH (entry, deleted)
        if (!map_has(&projects->deleted, entry->key))
            set_text(&projects->deleted, entry->key, entry->value);
}

static void save_one(Projects *projects, Ledger *ledger, const char *namespace, const char *project)
{
    AUTO(arena_done) Arena arena = {0};
    const char *known = map_get(&projects->known, namespace);
    if (!text_equal(known ? known : ledger_project(ledger, projects->biller, namespace, &arena), project))
        ledger_save_project(ledger, projects->biller, namespace, project);
    if (!known || !text_equal(known, project))
        set_text(&projects->known, namespace, project);
}

int projects_save(Projects *projects, Ledger *ledger, KubeInformer *namespaces, bool reload, Error *error)
{
    AUTO(map_done_values) Map deleted = {0};
    if (!take_changes(projects, &deleted) && !reload)
        return 0;

    AUTO(kube_objects_done) KubeObjects present = kube_informer_list(namespaces);
    ledger_begin(ledger, LEDGER_WRITE);
    if (reload)
        map_done_values(&projects->known);
    MAP_FOREACH (entry, &deleted) {
        save_one(projects, ledger, entry->key, entry->value);
        free(map_remove(&projects->known, entry->key));
    }
    ARRAY_FOREACH (namespace, &present)
        save_one(projects, ledger, (*namespace)->name, project_of(projects, *namespace));
    if (ledger_end(ledger, error) == 0)
        return 0;
    give_back(projects, &deleted);
    return -1;
}

static bool note_billed(void *billed, const StoredSubtotal *stored)
{
    set_text(billed, stored->subtotal.account.namespace, stored->subtotal.account.project);
    return true;
}

ProjectSources projects_gather(const Projects *projects, Ledger *ledger, const Hour *hour, const Usage *usage)
{
    ProjectSources sources = {0};
    if (hour->result.id)
        ledger_visit_subtotals(ledger, hour->result.id, NULL, note_billed, &sources.billed);
    AUTO(arena_done) Arena arena = {0};
    ARRAY_FOREACH (resource, &usage->resources) {
        const char *namespace = resource->account.namespace;
        if (map_has(&sources.present, namespace))
            continue;
        const char *known = map_get(&projects->known, namespace);
        set_text(&sources.present, namespace,
                 known ? known : ledger_project(ledger, projects->biller, namespace, &arena));
    }
    return sources;
}

void projects_done(Projects *projects)
{
    map_done_values(&projects->known);
    map_done_values(&projects->deleted);
}
