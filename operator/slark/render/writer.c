#include "slark/render/writer.h"

#include "base/log.h"
#include "base/text.h"

static int fetch(KubeClient *client, KubeRef ref, cJSON **object, Error *error)
{
    *object = kube_get(client, ref, error);
    if (*object || error->kind == ERROR_NOT_FOUND)
        return 0;
    return error_wrap(error, "reading %s %s", ref.resource->kind, ref.name);
}

static KubeRef ref_of(Environment *environment, ObjectKind kind, const cJSON *object)
{
    return object_ref(kind, &environment->settings->placement, json_string(object, "metadata.name"));
}

int object_fetch(Environment *environment, ObjectKind kind, const char *item, cJSON **live, Error *error)
{
    ObjectName name = object_name(kind, item);
    return fetch(environment->client, object_ref(kind, &environment->settings->placement, name.text), live, error);
}

static int apply(KubeClient *client, KubeRef ref, const cJSON *live, const cJSON *wanted, Error *error)
{
    AUTO(json_freep) cJSON *body = cJSON_Duplicate(wanted, true);
    if (live)
        json_set_string(body, "metadata.resourceVersion", json_string(live, "metadata.resourceVersion"));
    AUTO(json_freep) cJSON *applied = kube_apply(client, ref, OPERATOR_NAME, body, error);
    if (!applied)
        return -1;
    if (object_content_matches(applied, wanted))
        return 0;
    /* An apply cannot take away the keys and rule groups that others have added. */
    object_replace_content(applied, wanted);
    AUTO(json_freep) cJSON *updated = kube_update(client, ref, applied, error);
    return updated ? 0 : -1;
}

int object_write(Environment *environment, ObjectKind kind, const cJSON *live, const cJSON *wanted, Error *error)
{
    if (live && object_matches(live, wanted))
        return 0;
    KubeRef ref = ref_of(environment, kind, wanted);
    if (apply(environment->client, ref, live, wanted, error) < 0)
        return error_wrap(error, "writing %s %s/%s", ref.resource->kind, ref.namespace, ref.name);
    log_info("%s %s %s/%s", live ? "updated" : "created", ref.resource->kind, ref.namespace, ref.name);
    return 0;
}

static int remove_generated(Environment *environment, ObjectKind kind, const cJSON *live, Error *error)
{
    if (!object_item(kind, live) || json_get(live, "metadata.deletionTimestamp"))
        return 0;
    KubeRef ref = ref_of(environment, kind, live);
    if (kube_delete(environment->client, ref, json_string(live, "metadata.uid"), error) < 0)
        return error_wrap(error, "deleting %s %s/%s", ref.resource->kind, ref.namespace, ref.name);
    log_info("deleted %s %s/%s", ref.resource->kind, ref.namespace, ref.name);
    return 0;
}

int object_remove(Environment *environment, ObjectKind kind, const char *item, Error *error)
{
    AUTO(json_freep) cJSON *live = NULL;
    if (object_fetch(environment, kind, item, &live, error) < 0)
        return -1;
    return remove_generated(environment, kind, live, error);
}

static bool is_orphaning(const cJSON *owner)
{
    JSON_FOREACH (finalizer, json_get(owner, "metadata.finalizers"))
        if (text_equal(cJSON_GetStringValue(finalizer), "orphan"))
            return true;
    return false;
}

int object_collect(Environment *environment, ObjectKind kind, const char *item, Error *error)
{
    /* In this order: `kubectl delete --cascade=orphan` strips the references before the owner goes. */
    AUTO(json_freep) cJSON *owner = NULL;
    if (fetch(environment->client, (KubeRef){&BILLING_ITEMS, NULL, item}, &owner, error) < 0)
        return -1;
    if (owner && (!json_get(owner, "metadata.deletionTimestamp") || is_orphaning(owner)))
        return 0;
    AUTO(json_freep) cJSON *live = NULL;
    if (object_fetch(environment, kind, item, &live, error) < 0)
        return -1;
    return object_owner(live) ? remove_generated(environment, kind, live, error) : 0;
}
