#include "billing/attribute/attribute.h"

#include "billing/attribute/history.h"
#include "ledger/lines.h"

static Map namespaces_of(const Usage *usage)
{
    Map names = {0};
    ARRAY_FOREACH (resource, &usage->resources)
        if (!account_is_idle(&resource->account))
            map_entry(&names, resource->account.namespace);
    return names;
}

static bool note_billed(void *billed, const StoredSubtotal *stored)
{
    MapEntry *entry = map_entry(billed, stored->subtotal.account.namespace);
    entry->value = entry->value ? entry->value : xstrdup(stored->subtotal.account.project);
    return true;
}

void attribute_projects(Ledger *ledger, const char *biller, const char *project_label, const Hour *hour, Usage *usage)
{
    AUTO(map_done) Map projects = namespaces_of(usage);
    AUTO(map_done_values) Map billed = {0};
    if (hour->result.id)
        ledger_visit_subtotals(ledger, hour->result.id, (LineReading){0}, note_billed, &billed);
    AUTO(namespace_histories_done) NamespaceHistories histories = ledger_namespace_histories(ledger, biller, &projects);

    MAP_FOREACH (entry, &projects)
        entry->value =
            arena_strdup(&usage->arena, history_project(namespace_history(&histories, entry->key), hour->id.start,
                                                        project_label, map_get(&billed, entry->key), hour->correction));
    ARRAY_FOREACH (resource, &usage->resources)
        if (!account_is_idle(&resource->account))
            resource->account.project = map_get(&projects, resource->account.namespace);
}

static void drop_unasked(const Terms *terms, Usage *usage)
{
    size_t kept = 0;
    ARRAY_FOREACH (resource, &usage->resources) {
        resource->used = terms->efficiency ? resource->used : NULL;
        if (terms->idle || !account_is_idle(&resource->account))
            usage->resources.items[kept++] = *resource;
    }
    usage->resources.count = kept;
}

static bool reads_namespaces(const Dimensions *dimensions)
{
    ARRAY_FOREACH (dimension, dimensions)
        ARRAY_FOREACH (source, &dimension->sources)
            if (source_reads_namespace(source->kind))
                return true;
    return false;
}

/* Maps each namespace to the Pairs that it had in the hour. */
static Map labels_of_namespaces(Ledger *ledger, const char *biller, const Usage *usage, Arena *arena)
{
    Map labels = namespaces_of(usage);
    AUTO(namespace_histories_done) NamespaceHistories histories = ledger_namespace_histories(ledger, biller, &labels);
    MAP_FOREACH (entry, &labels) {
        Pairs *pairs = entry->value = arena_alloc(arena, 1, sizeof *pairs);
        *pairs = history_labels(namespace_history(&histories, entry->key), usage->start, arena);
    }
    return labels;
}

void attribute_to_terms(Ledger *ledger, const char *biller, const Terms *terms, const Strings *read,
                        const Pairs *unread, Usage *usage)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(map_done) Map labels = {0};
    drop_unasked(terms, usage);
    if (biller && reads_namespaces(&terms->dimensions))
        labels = labels_of_namespaces(ledger, biller, usage, &arena);
    dimensions_assign(&terms->dimensions, &(Knowledge){read, unread, biller ? &labels : NULL}, usage);
    usage_sort(usage);
}
