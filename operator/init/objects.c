#include "init/objects.h"

#include "init/site.h"
#include "runtime/environment.h"

static const KubeResource KAI_QUEUES = {"scheduling.run.ai/v2", "Queue", "queues"};

static const char *name_of(const cJSON *object, ClusterObjects *objects)
{
    return arena_strdup(&objects->arena, json_string(object, "metadata.name"));
}

static int on_object(void *context, cJSON *object, Error *error)
{
    (void)error;
    cJSON_AddItemToArray(context, cJSON_Duplicate(object, true));
    return 0;
}

/* NULL if it fails. */
static cJSON *list(KubeClient *client, const KubeResource *resource, Error *error)
{
    AUTO(json_freep) cJSON *found = cJSON_CreateArray();
    const KubeSelection selection = {{.resource = resource}, .metadata_only = resource != &KAI_QUEUES};
    return kube_list(client, &selection, on_object, found, error) < 0 ? NULL : TAKE(found);
}

ClusterObjects cluster_objects_list(KubeClient *client, bool with_queues)
{
    ClusterObjects objects = {0};
    if (!client)
        return objects;
    Error error;
    AUTO(json_freep) cJSON *models = list(client, &COST_MODELS, &error);
    if (!models && error.kind != ERROR_NOT_FOUND)
        objects.failure = arena_strdup(&objects.arena, error.message);
    if (!models && !error.http_status)
        return objects;
    JSON_FOREACH (model, models)
        *ARRAY_PUSH(&objects.models) = name_of(model, &objects);

    AUTO(json_freep) cJSON *items = list(client, &BILLING_ITEMS, &error);
    JSON_FOREACH (item, items)
        *ARRAY_PUSH(&objects.items) = name_of(item, &objects);

    AUTO(json_freep) cJSON *namespaces = list(client, &KUBE_NAMESPACES, &error);
    objects.has_namespaces = namespaces;
    JSON_FOREACH (namespace, namespaces)
        JSON_FOREACH (label, json_get(namespace, "metadata.labels"))
            if (cJSON_IsString(label))
                labels_add(&objects.namespace_labels, label->string, label->valuestring);

    AUTO(json_freep) cJSON *queues = with_queues ? list(client, &KAI_QUEUES, &error) : NULL;
    JSON_FOREACH (queue, queues)
        *ARRAY_PUSH(&objects.queues) =
            (Pair){name_of(queue, &objects), arena_strdup(&objects.arena, json_string(queue, "spec.parentQueue"))};
    return objects;
}

void cluster_objects_done(ClusterObjects *objects)
{
    labels_done(&objects->namespace_labels);
    array_done(&objects->queues);
    array_done(&objects->models);
    array_done(&objects->items);
    arena_done(&objects->arena);
}
