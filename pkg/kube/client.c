#include "kube/client.h"

#include <string.h>

#include "base/text.h"
#include "kube/request.h"

enum { MOST_STATUS_TRIES = 8 };

const KubeResource KUBE_CONFIG_MAPS = {"v1", "ConfigMap", "configmaps"};
const KubeResource KUBE_NAMESPACES = {"v1", "Namespace", "namespaces"};
const KubeResource KUBE_PODS = {"v1", "Pod", "pods"};
const KubeResource KUBE_SECRETS = {"v1", "Secret", "secrets"};

cJSON *kube_body_new(KubeRef object)
{
    cJSON *body = cJSON_CreateObject();
    json_set_string(body, "apiVersion", object.resource->api_version);
    json_set_string(body, "kind", object.resource->kind);
    if (!text_empty(object.name))
        json_set_string(body, "metadata.name", object.name);
    if (!text_empty(object.namespace))
        json_set_string(body, "metadata.namespace", object.namespace);
    return body;
}

static cJSON *fetch(KubeClient *client, const KubeRequest *request, Error *error)
{
    cJSON *reply = NULL;
    return kube_request_send(client, request, &reply, error) < 0 ? NULL : reply;
}

int kube_serves(KubeClient *client, const KubeResource *resource, Error *error)
{
    const KubeResource group = {resource->api_version, "APIResourceList", ""};
    AUTO(json_freep) cJSON *list = fetch(client, &(KubeRequest){.target.resource = &group}, error);
    if (!list)
        return error->kind == ERROR_NOT_FOUND ? 0 : -1;
    return json_find(json_member(list, "resources"), "name", resource->plural) != NULL;
}

cJSON *kube_get(KubeClient *client, KubeRef object, Error *error)
{
    return fetch(client, &(KubeRequest){.method = "GET", .target = object}, error);
}

cJSON *kube_create(KubeClient *client, KubeRef collection, const cJSON *object, Error *error)
{
    return kube_create_as(client, NULL, collection, object, error);
}

cJSON *kube_create_as(KubeClient *client, const char *token, KubeRef collection, const cJSON *object, Error *error)
{
    collection.name = NULL;
    return fetch(client, &(KubeRequest){.method = "POST", .target = collection, .body = object, .token = token}, error);
}

cJSON *kube_update(KubeClient *client, KubeRef object, const cJSON *body, Error *error)
{
    return fetch(client, &(KubeRequest){.method = "PUT", .target = object, .body = body}, error);
}

static KubeRequest apply_request(KubeRef object, const char *manager, const cJSON *body)
{
    return (KubeRequest){
        .method = "PATCH",
        .target = object,
        .query = {{"fieldManager", manager}, {"force", "true"}, {"fieldValidation", "Strict"}},
        .content_type = "application/apply-patch+yaml",
        .body = body,
    };
}

cJSON *kube_apply(KubeClient *client, KubeRef object, const char *manager, const cJSON *body, Error *error)
{
    KubeRequest request = apply_request(object, manager, body);
    return fetch(client, &request, error);
}

/* The server ignores the UID in a write to a custom resource's status, but it does check the resourceVersion. */
static int pin_version(KubeClient *client, KubeRef object, const char *uid, cJSON *body, Error *error)
{
    KubeRequest request = {.method = "GET", .target = object, .accept = KUBE_ACCEPT_METADATA};
    AUTO(json_freep) cJSON *present = fetch(client, &request, error);
    if (!present)
        return -1;
    if (!text_equal(json_string(present, "metadata.uid"), uid))
        return error_set(error, ERROR_NOT_FOUND, "%s %s was deleted and made anew", object.resource->kind, object.name);
    json_set_string(body, "metadata.resourceVersion", json_string(present, "metadata.resourceVersion"));
    return 0;
}

int kube_apply_status(KubeClient *client, KubeRef object, KubeVersion seen, const char *manager, const cJSON *status,
                      Error *error)
{
    AUTO(json_freep) cJSON *body = kube_body_new(object);
    cJSON_AddItemReferenceToObject(body, "status", (cJSON *)status);
    KubeRequest request = apply_request(object, manager, body);
    request.subresource = "status";
    json_set_string(body, "metadata.resourceVersion", seen.resource_version);
    for (int tries = 1; kube_request_send(client, &request, NULL, error) < 0; tries++)
        if (error->kind != ERROR_CONFLICT || tries == MOST_STATUS_TRIES ||
            pin_version(client, object, seen.uid, body, error) < 0)
            return -1;
    return 0;
}

int kube_replace_status(KubeClient *client, KubeRef object, const cJSON *status, Error *error)
{
    AUTO(json_freep) cJSON *patch = cJSON_CreateArray();
    cJSON *operation = json_push_object(patch);
    json_set_string(operation, "op", "add");
    json_set_string(operation, "path", "/status");
    cJSON_AddItemReferenceToObject(operation, "value", (cJSON *)status);
    KubeRequest request = {.method = "PATCH",
                           .target = object,
                           .subresource = "status",
                           .content_type = "application/json-patch+json",
                           .body = patch};
    return kube_request_send(client, &request, NULL, error);
}

/* There is no such object, or another has taken its name. Only the message tells that from other conflicts. */
static bool is_gone(const Error *error)
{
    return error->http_status == 404 || (error->http_status == 409 && strstr(error->message, "UID"));
}

int kube_delete(KubeClient *client, KubeRef object, const char *uid, Error *error)
{
    AUTO(json_freep) cJSON *options = cJSON_CreateObject();
    if (!text_empty(uid))
        json_set_string(options, "preconditions.uid", uid);
    KubeRequest request = {.method = "DELETE", .target = object, .body = options};
    return kube_request_send(client, &request, NULL, error) == 0 || is_gone(error) ? 0 : -1;
}

int kube_evict(KubeClient *client, KubeRef pod, const char *uid, Error *error)
{
    static const KubeResource evictions = {"policy/v1", "Eviction", "evictions"};
    AUTO(json_freep) cJSON *body = kube_body_new((KubeRef){&evictions, pod.namespace, pod.name});
    if (!text_empty(uid))
        json_set_string(body, "deleteOptions.preconditions.uid", uid);
    KubeRequest request = {.method = "POST", .target = pod, .subresource = "eviction", .body = body, .impatient = true};
    return kube_request_send(client, &request, NULL, error) == 0 || is_gone(error) ? 0 : -1;
}
