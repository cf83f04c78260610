#include "health/doctor/inventory.h"

#include "base/text.h"
#include "billing/attribute/dimensions.h"
#include "runtime/environment.h"
#include "slark/render/cluster.h"

static int on_item(void *context, cJSON *object, Error *error)
{
    (void)error;
    Inventory *inventory = context;
    if (json_get(object, "metadata.deletionTimestamp"))
        return 0;
    const BillingItem *item = *ARRAY_PUSH(&inventory->items) = billing_item_decode(object);
    Pairs *parameters = arena_alloc(&inventory->arena, 1, sizeof *parameters);
    *parameters = json_to_pairs(json_get(object, "spec.parameters"), &inventory->arena);
    map_entry(&inventory->parameters, item->name)->value = parameters;
    JSON_FOREACH (condition, json_get(object, "status.conditions")) {
        if (!text_equal(json_string(condition, "status"), "False") ||
            json_integer(condition, "observedGeneration", -1) != item->generation)
            continue;
        const char *key = arena_printf(&inventory->arena, "%s/%s", item->name, json_string(condition, "type"));
        map_entry(&inventory->complaints, key)->value =
            arena_strdup(&inventory->arena, json_string(condition, "message"));
    }
    return 0;
}

static int on_model(void *context, cJSON *object, Error *error)
{
    (void)error;
    Inventory *inventory = context;
    if (!json_get(object, "metadata.deletionTimestamp"))
        *ARRAY_PUSH(&inventory->models) = cost_model_decode(object);
    return 0;
}

/* Only what some dimension reads. */
static Pairs *labels_of(Inventory *inventory, const cJSON *namespace)
{
    Arena *arena = &inventory->arena;
    AUTO(array_done) Pairs found = {0};
    ARRAY_FOREACH (model, &inventory->models)
        ARRAY_FOREACH (dimension, &(*model)->dimensions)
            ARRAY_FOREACH (source, &dimension->sources) {
                const char *path = source->kind == SOURCE_NAMESPACE_LABEL ? "metadata.labels" : "metadata.annotations";
                const char *value =
                    source_reads_namespace(source->kind) ? json_entry(namespace, path, source->text) : NULL;
                if (value)
                    *ARRAY_PUSH(&found) = (Pair){source->key, dimension_value(value, arena)};
            }
    Pairs *labels = arena_alloc(arena, 1, sizeof *labels);
    *labels = pairs_copy(&found, arena);
    return labels;
}

static int on_namespace(void *context, cJSON *object, Error *error)
{
    (void)error;
    Inventory *inventory = context;
    const char *project = json_entry(object, "metadata.labels", inventory->settings->project_label);
    map_entry(&inventory->projects, json_string(object, "metadata.name"))->value =
        arena_strdup(&inventory->arena, text_or(project, ""));
    map_entry(&inventory->labels, json_string(object, "metadata.name"))->value = labels_of(inventory, object);
    return 0;
}

static int on_pod(void *context, cJSON *object, Error *error)
{
    (void)error;
    Inventory *inventory = context;
    map_entry(&inventory->pods, arena_printf(&inventory->arena, "%s/%s", json_string(object, "metadata.namespace"),
                                             json_string(object, "metadata.name")));
    return 0;
}

/* Returns why it failed, or NULL. */
static const char *list_names(Inventory *inventory, const KubeResource *resource,
                              int (*on_object)(void *, cJSON *, Error *))
{
    Error error;
    const KubeSelection selection = {.collection.resource = resource, .metadata_only = true};
    if (kube_list(inventory->client, &selection, on_object, inventory, &error) < 0)
        return arena_strdup(&inventory->arena, error.message);
    return NULL;
}

int inventory_take(Inventory *inventory, Error *error)
{
    const KubeSelection items = {.collection.resource = &BILLING_ITEMS}, models = {.collection.resource = &COST_MODELS};
    if (kube_list(inventory->client, &items, on_item, inventory, error) < 0 ||
        kube_list(inventory->client, &models, on_model, inventory, error) < 0)
        return error_wrap(error, "listing BillingItems and CostModels%s",
                          error->kind == ERROR_NOT_FOUND ? " (are their CRDs installed?)" : "");
    inventory->namespaces_failure = list_names(inventory, &KUBE_NAMESPACES, on_namespace);
    inventory->pods_failure = list_names(inventory, &KUBE_PODS, on_pod);
    const KubeResource *rules = object_ref(OBJECT_RULE, &inventory->settings->placement, NULL).resource;
    inventory->no_rule_crd = kube_serves(inventory->client, rules, &(Error){0}) == 0;
    return 0;
}

const char *inventory_complaint(const Inventory *inventory, const char *item, const char *condition)
{
    AUTO(buffer_done) Buffer key = {0};
    buffer_printf(&key, "%s/%s", item, condition);
    return map_get(&inventory->complaints, key.data);
}

void inventory_done(Inventory *inventory)
{
    ARRAY_FOREACH (item, &inventory->items)
        billing_item_free((BillingItem *)*item);
    ARRAY_FOREACH (model, &inventory->models)
        cost_model_free((CostModel *)*model);
    array_done(&inventory->items);
    array_done(&inventory->models);
    map_done(&inventory->complaints);
    map_done(&inventory->parameters);
    map_done(&inventory->projects);
    map_done(&inventory->labels);
    map_done(&inventory->pods);
    arena_done(&inventory->arena);
}
