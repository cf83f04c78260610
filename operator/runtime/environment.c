#include "runtime/environment.h"

#include "base/log.h"
#include "base/text.h"

const KubeResource BILLING_ITEMS = {API_VERSION, "BillingItem", "billingitems"};
const KubeResource COST_MODELS = {API_VERSION, "CostModel", "costmodels"};
const KubeResource BUDGETS = {API_VERSION, "Budget", "budgets"};

static void *decode_item(cJSON *object)
{
    return billing_item_decode(object);
}

static void free_item(void *item)
{
    billing_item_free(item);
}

static void *decode_model(cJSON *object)
{
    return cost_model_decode(object);
}

static void free_model(void *model)
{
    cost_model_free(model);
}

static void *prune_namespace(cJSON *object)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json_get(object, "metadata.annotations"),
                                            "kubectl.kubernetes.io/last-applied-configuration");
    return NULL;
}

static KubeInformer *watch(KubeClient *client, const KubeResource *resource, KubeInformerOptions options)
{
    options.selection.collection.resource = resource;
    options.on_error = log_watch_error;
    KubeInformer *informer = kube_informer_new(client, &options);
    kube_informer_start(informer);
    return informer;
}

void environment_start(Environment *environment, const Settings *settings, KubeClient *client, const char *identity)
{
    *environment = (Environment){
        .settings = settings,
        .client = client,
        .recorder = kube_recorder_new(client, API_GROUP "/slark-operator", identity),
        .items = watch(client, &BILLING_ITEMS, (KubeInformerOptions){.decode = decode_item, .free_value = free_item}),
        .namespaces = watch(client, &KUBE_NAMESPACES,
                            (KubeInformerOptions){.selection.metadata_only = true, .decode = prune_namespace}),
    };
    if (!settings->roles.billing)
        return;
    environment->models =
        watch(client, &COST_MODELS, (KubeInformerOptions){.decode = decode_model, .free_value = free_model});
    environment->budgets = watch(client, &BUDGETS, (KubeInformerOptions){0});
}

void environment_join(Environment *environment)
{
    kube_informer_join(environment->items);
    kube_informer_join(environment->namespaces);
    kube_informer_join(environment->models);
    kube_informer_join(environment->budgets);
}

void environment_done(Environment *environment)
{
    kube_informer_free(environment->items);
    kube_informer_free(environment->namespaces);
    kube_informer_free(environment->models);
    kube_informer_free(environment->budgets);
    kube_recorder_free(environment->recorder);
}

BillingItems billing_items_of(const KubeObjects *objects)
{
    BillingItems items = {0};
    ARRAY_FOREACH (object, objects)
        if (!(*object)->deleting)
            *ARRAY_PUSH(&items) = (*object)->value;
    return items;
}

CostModels cost_models_of(const KubeObjects *objects)
{
    CostModels models = {0};
    ARRAY_FOREACH (object, objects)
        if (!(*object)->deleting)
            *ARRAY_PUSH(&models) = (*object)->value;
    return models;
}

bool namespace_missing(Environment *environment, const char *name)
{
    if (kube_informer_state(environment->namespaces, NULL) != KUBE_INFORMER_SYNCED)
        return false;
    AUTO(kube_object_releasep) const KubeObject *namespace = kube_informer_get(environment->namespaces, "", name);
    return !namespace || namespace->deleting;
}

bool spec_changed(const KubeObject *before, const KubeObject *after)
{
    return !before || !after || !text_equal(before->uid, after->uid) || before->generation != after->generation ||
           before->deleting != after->deleting ||
           !json_equal(json_get(before->json, "metadata.annotations"), json_get(after->json, "metadata.annotations"));
}

void log_watch_error(const KubeResource *resource, const Error *error)
{
    /* Each informer has its own thread, and retries every few seconds. */
    static _Thread_local Error latest;
    if (!error)
        log_info("watching %s again", resource->plural);
    else if (error->kind != ERROR_CANCELLED && (error->kind != latest.kind || error->http_status != latest.http_status))
        log_warning("watching %s: %s", resource->plural, error->message);
    latest = error ? *error : (Error){0};
}

void log_queue_error(const char *queue, const char *key, const Error *error)
{
    if (error->kind != ERROR_CANCELLED)
        log_warning("%s %s: %s", queue, key, error->message);
}
