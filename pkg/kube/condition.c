#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "kube/status.h"

enum { MESSAGE_LIMIT = 32768 };

const cJSON *kube_condition_find(const KubeObject *object, const char *type)
{
    return json_find(json_get(object->json, "status.conditions"), "type", type);
}

const char *kube_condition_status(const KubeObject *object, const char *type)
{
    const cJSON *condition = kube_condition_find(object, type);
    bool current = json_integer(condition, "observedGeneration", -1) == object->generation;
    return current ? json_string(condition, "status") : NULL;
}

void kube_condition_set(cJSON *status, const KubeObject *object, KubeCondition condition, int64_t now)
{
    cJSON *conditions = json_member(status, "conditions");
    if (!conditions)
        conditions = json_set(status, "conditions", cJSON_CreateArray());
    /* The server refuses a list that has a type twice. */
    cJSON_Delete(cJSON_DetachItemViaPointer(conditions, json_find(conditions, "type", condition.type)));

    const cJSON *shown = kube_condition_find(object, condition.type);
    bool same = text_equal(json_string(shown, "status"), condition.status);
    const char *since = same ? json_string(shown, "lastTransitionTime") : NULL;
    AUTO(freep) char *message = xcalloc(1, MESSAGE_LIMIT);
    text_copy(message, MESSAGE_LIMIT, text_or(condition.message, ""));

    cJSON *added = json_push_object(conditions);
    json_set_string(added, "type", condition.type);
    json_set_string(added, "status", condition.status);
    json_set_string(added, "reason", condition.reason);
    json_set_string(added, "message", message);
    json_set_string(added, "lastTransitionTime", text_or(since, timestamp_format(now).text));
    json_set_integer(added, "observedGeneration", object->generation);
}

void kube_conditions_follow(cJSON *status, const cJSON *previous, int64_t now)
{
    JSON_FOREACH (condition, json_member(status, "conditions")) {
        const cJSON *last = json_find(json_member(previous, "conditions"), "type", json_string(condition, "type"));
        const char *since = json_string(last, "lastTransitionTime");
        if (!*since)
            continue;
        if (text_equal(json_string(last, "status"), json_string(condition, "status")))
            json_set_string(condition, "lastTransitionTime", since);
        else if (strcmp(json_string(condition, "lastTransitionTime"), since) < 0) /* UTC times sort as text */
            json_set_string(condition, "lastTransitionTime", timestamp_format(now).text);
    }
}
