#include "init/objects.h"

#include "base/text.h"
#include "init/site.h"
#include "runtime/environment.h"

static const KubeResource KAI_QUEUES = {"scheduling.run.ai/v2", "Queue", "queues"};
static const KubeResource RULES = {"monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules"};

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

static bool list_ours(KubeClient *client, const KubeResource *resource, ClusterObjects *objects, Strings *names,
                      Error *error)
{
    AUTO(json_freep) cJSON *found = list(client, resource, error);
    if (!found && error->kind != ERROR_NOT_FOUND && !objects->failure)
        objects->failure = arena_strdup(&objects->arena, error->message);
    JSON_FOREACH (object, found)
        *ARRAY_PUSH(names) = name_of(object, objects);
    return found;
}

ClusterObjects cluster_objects_list(KubeClient *client, bool with_queues)
{
    ClusterObjects objects = {0};
    Error error;
    /* A server that does not answer is waited for once. */
    if (!client || (!list_ours(client, &COST_MODELS, &objects, &objects.models, &error) && !error.http_status))
        return objects;
    bool installed = list_ours(client, &BILLING_ITEMS, &objects, &objects.items, &error), has_slark = false;

    AUTO(json_freep) cJSON *namespaces = list(client, &KUBE_NAMESPACES, &error);
    objects.has_namespaces = namespaces;
    JSON_FOREACH (namespace, namespaces) {
        has_slark |= text_equal(json_string(namespace, "metadata.name"), SLARK_NAMESPACE);
        JSON_FOREACH (label, json_get(namespace, "metadata.labels"))
            if (cJSON_IsString(label))
                labels_add(&objects.namespace_labels, label->string, label->valuestring);
    }
    objects.ruleless = installed && namespaces && !has_slark && kube_serves(client, &RULES, &error) == 0;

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
