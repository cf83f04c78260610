#include "slark/restart/pods.h"

#include "base/text.h"
#include "base/timestamp.h"

typedef struct {
    Arena *arena;
    Pods *pods;
} Listing;

/* A static pod's mirror names its Node as controller, but evicting it restarts nothing. */
static bool has_controller(const cJSON *pod)
{
    JSON_FOREACH (owner, json_get(pod, "metadata.ownerReferences"))
        if (json_true(owner, "controller"))
            return !text_equal(json_string(owner, "kind"), "Node");
    return false;
}

static int add_pod(void *context, cJSON *object, Error *error)
{
    const Listing *listing = context;
    const char *phase = json_string(object, "status.phase");
    if (json_get(object, "metadata.deletionTimestamp") || text_equal(phase, "Succeeded") || text_equal(phase, "Failed"))
        return 0;

    const cJSON *ready = json_find(json_get(object, "status.conditions"), "type", "Ready");
    Pod *pod = ARRAY_PUSH(listing->pods);
    pod->name = arena_strdup(listing->arena, json_string(object, "metadata.name"));
    pod->uid = arena_strdup(listing->arena, json_string(object, "metadata.uid"));
    pod->ready = text_equal(json_string(ready, "status"), "True");
    pod->controlled = has_controller(object);
    JSON_FOREACH (container, json_get(object, "status.containerStatuses"))
        pod->restarts += json_integer(container, "restartCount", 0);
    return timestamp_parse(json_string(object, "metadata.creationTimestamp"), &pod->created, error);
}

int pods_list(KubeClient *client, const char *namespace, const char *selector, Arena *arena, Pods *pods, Error *error)
{
    KubeSelection selection = {.collection = {&KUBE_PODS, namespace, NULL}, .label_selector = selector};
    if (kube_list(client, &selection, add_pod, &(Listing){arena, pods}, error) < 0)
        return error_wrap(error, "listing pods with %s in %s", selector, namespace);
    return 0;
}
