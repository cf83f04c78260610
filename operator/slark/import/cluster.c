#include "slark/import/cluster.h"

#include "base/text.h"
#include "slark/import/uses.h"
#include "slark/render/cluster.h"

typedef struct {
    ObjectKind kind;
    cJSON *objects;
} Listing;

static int keep_handwritten(void *context, cJSON *object, Error *error)
{
    (void)error;
    const Listing *listing = context;
    if (object_item(listing->kind, object))
        return 0;
    cJSON *copy = cJSON_Duplicate(object, true);
    json_set_string(copy, "kind", object_api_kind(listing->kind)); /* a list's items may lack it */
    cJSON_AddItemToArray(listing->objects, copy);
    return 0;
}

/* The objects, in a new array in `store`; NULL on failure. */
static const cJSON *list(KubeClient *client, ObjectKind kind, const Placement *placement, cJSON *store, Error *error)
{
    Listing listing = {kind, cJSON_CreateArray()};
    cJSON_AddItemToArray(store, listing.objects);
    KubeSelection selection = {.collection = object_ref(kind, placement, NULL)};
    if (kind == OBJECT_RULE)
        selection.collection.namespace = NULL;
    else
        selection.label_selector = kind == OBJECT_COLLECTION ? COLLECTION_LABEL "=true" : DISPLAY_LABEL "=true";
    if (kube_list(client, &selection, keep_handwritten, &listing, error) == 0)
        return listing.objects;
    if (kind == OBJECT_RULE && error->kind == ERROR_NOT_FOUND) /* no CRD, so no rules */
        return listing.objects;
    error_prefix(error, "listing %ss in %s", object_api_kind(kind),
                 text_or(selection.collection.namespace, "all namespaces"));
    return NULL;
}

/* Who would keep the rule in place, so that a copy of its records would be a duplicate; "" if nobody. */
static const char *manager_of(const cJSON *rule)
{
    const char *owner = json_string(json_first(json_get(rule, "metadata.ownerReferences")), "kind");
    return text_or(json_entry(rule, "metadata.labels", MANAGED_BY_LABEL), owner);
}

static void add_records(Pairs *records, const cJSON *rule)
{
    JSON_FOREACH (group, json_get(rule, "spec.groups"))
        JSON_FOREACH (entry, json_member(group, "rules"))
            if (*json_string(entry, "record"))
                *ARRAY_PUSH(records) = (Pair){json_string(entry, "record"), json_string(entry, "expr")};
}

static const char *first_used_record(const cJSON *rule, const Map *uses)
{
    AUTO(array_done) Pairs records = {0};
    add_records(&records, rule);
    ARRAY_FOREACH (record, &records)
        if (map_has(uses, record->name))
            return record->name;
    return NULL;
}

/* Adds to `all` what the entry reads, and notes what cannot be followed. */
static void add_entry_uses(Notes *notes, const Collected *entry, const Pairs *records, Map *all)
{
    AUTO(map_done) Map uses = {0};
    uses_add(&uses, entry->usage.query);
    uses_add(&uses, entry->labels.query);
    uses_follow(&uses, records);
    MAP_FOREACH (use, &uses) {
        map_entry(all, use->key);
        if (uses_is_pattern(use->key))
            notes_remark(notes, entry->place, "",
                         "item %s reads %s, which is not followed. If a PrometheusRule records such a name, keep "
                         "that rule or give it with -f",
                         entry->key, use->key);
    }
}

static void add_used_rules(Handwritten *input, const cJSON *rules)
{
    AUTO(array_done) Pairs records = {0};
    JSON_FOREACH (rule, rules)
        if (!*manager_of(rule))
            add_records(&records, rule);
    AUTO(map_done) Map uses = {0};
    ARRAY_FOREACH (entry, &input->collected)
        add_entry_uses(&input->notes, entry, &records, &uses);

    JSON_FOREACH (rule, rules) {
        const char *record = first_used_record(rule, &uses);
        if (!record)
            continue;
        Place place = handwritten_place(input, NULL, NULL, rule);
        if (*manager_of(rule))
            notes_remark(&input->notes, place, "", "skipped: %s manages it. Keep it, as its record %s is used",
                         manager_of(rule), record);
        else
            handwritten_add(input, place);
    }
}

int import_read_cluster(KubeClient *client, Handwritten *input, cJSON *store, Error *error)
{
    for (ObjectKind kind = OBJECT_COLLECTION; kind <= OBJECT_DISPLAY; kind++) {
        const cJSON *maps = list(client, kind, input->placement, store, error);
        if (!maps)
            return -1;
        JSON_FOREACH (map, maps)
            handwritten_add(input, handwritten_place(input, NULL, NULL, map));
    }
    const cJSON *rules = list(client, OBJECT_RULE, input->placement, store, error);
    if (!rules)
        return -1;
    add_used_rules(input, rules);
    return 0;
}
