#include "slark/restart/store.h"

#include <string.h>

#include "base/text.h"
#include "slark/render/objects.h"

char *rollout_encode(const Rollout *rollout)
{
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set_string(json, "digest", rollout->digest);
    cJSON *stale = json_set(json, "stale", cJSON_CreateArray());
    ARRAY_FOREACH (pod, &rollout->stale) {
        cJSON *entry = json_push_object(stale);
        json_set_string(entry, "uid", pod->uid);
        json_set_string(entry, "digest", pod->digest);
        json_set_integer(entry, "restarts", pod->restarts);
    }
    if (rollout->evicted)
        json_set_string(json, "evicted", rollout->evicted);
    json_set_integer(json, "podsBefore", rollout->pods_before);
    json_set_integer(json, "readyBefore", rollout->ready_before);
    json_set(json, "started", cJSON_CreateBool(rollout->started));
    json_set(json, "fallback", cJSON_CreateBool(rollout->fallback));
    json_set(json, "loaded", json_from_strings(&rollout->loaded));
    Buffer text = {0};
    json_print(json, &text);
    return buffer_take(&text);
}

bool rollout_decode(const char *text, Rollout *rollout)
{
    Error ignored;
    AUTO(json_freep) cJSON *json = text ? json_parse(text, strlen(text), &ignored) : NULL;
    if (!*json_string(json, "digest"))
        return false;
    Arena *arena = &rollout->arena;
    rollout->digest = arena_strdup(arena, json_string(json, "digest"));
    JSON_FOREACH (entry, json_member(json, "stale"))
        *ARRAY_PUSH(&rollout->stale) =
            (StalePod){arena_strdup(arena, json_string(entry, "uid")),
                       arena_strdup(arena, json_string(entry, "digest")), json_integer(entry, "restarts", 0)};
    JSON_FOREACH (part, json_member(json, "loaded"))
        if (cJSON_IsString(part))
            *ARRAY_PUSH(&rollout->loaded) = arena_strdup(arena, part->valuestring);
    rollout->evicted = arena_strdup(arena, cJSON_GetStringValue(json_member(json, "evicted")));
    rollout->pods_before = json_integer(json, "podsBefore", 0);
    rollout->ready_before = json_integer(json, "readyBefore", 0);
    rollout->started = json_true(json, "started");
    rollout->fallback = json_true(json, "fallback");
    return true;
}

static const char *home(const Store *store)
{
    const Settings *settings = store->environment->settings;
    return namespace_missing(store->environment, settings->namespace) ? settings->placement.collection_namespace
                                                                      : settings->namespace;
}

/* One that was made beside slark's pods stays there when the operator's namespace comes. */
static int fetch(Store *store, Error *error)
{
    const char *namespaces[] = {home(store), store->environment->settings->placement.collection_namespace};
    json_freep(&store->stored);
    for (size_t i = 0; i < COUNT_OF(namespaces) && !store->stored; i++) {
        KubeRef ref = {&KUBE_CONFIG_MAPS, namespaces[i], store->name};
        store->stored = kube_get(store->environment->client, ref, error);
        if (!store->stored && error->kind != ERROR_NOT_FOUND)
            return error_wrap(error, "reading ConfigMap %s/%s", ref.namespace, ref.name);
    }
    return 0;
}

static const char *stored_state(const Store *store)
{
    const char *text = json_string(store->stored, "data.state");
    return store->former && text_equal(text, store->former) ? store->modernised : text;
}

int store_load(Store *store, const Content *content, Rollout *rollout, bool *witnessed, Error *error)
{
    if (fetch(store, error) < 0)
        return -1;
    const char *text = stored_state(store);
    if (!rollout_decode(text, rollout)) {
        *witnessed = rollout_decode(store->remembered, rollout);
        return 0;
    }
    *witnessed = text_equal(text, store->remembered);
    if (rollout_modernise(rollout, content)) {
        free(store->former);
        free(store->modernised);
        store->former = xstrdup(json_string(store->stored, "data.state"));
        store->modernised = rollout_encode(rollout);
    }
    return 0;
}

static cJSON *new_config_map(const Store *store)
{
    cJSON *object = kube_body_new((KubeRef){&KUBE_CONFIG_MAPS, home(store), store->name});
    cJSON *labels = json_set(object, "metadata.labels", cJSON_CreateObject());
    cJSON_AddStringToObject(labels, MANAGED_BY_LABEL, OPERATOR_NAME);
    cJSON_AddStringToObject(labels, STORE_LABEL, "true");
    return object;
}

int store_save(Store *store, const Rollout *rollout, Error *error)
{
    free(store->remembered);
    store->remembered = rollout_encode(rollout);
    if (text_equal(stored_state(store), store->remembered))
        return 0;

    KubeClient *client = store->environment->client;
    AUTO(json_freep) cJSON *body = store->stored ? cJSON_Duplicate(store->stored, true) : new_config_map(store);
    json_set_string(body, "data.state", store->remembered);
    KubeRef ref = {&KUBE_CONFIG_MAPS, json_string(body, "metadata.namespace"), store->stored ? store->name : NULL};
    AUTO(json_freep)
    cJSON *saved = store->stored ? kube_update(client, ref, body, error) : kube_create(client, ref, body, error);
    return saved ? 0 : error_wrap(error, "writing ConfigMap %s/%s", ref.namespace, store->name);
}

void store_done(Store *store)
{
    json_freep(&store->stored);
    free(TAKE(store->remembered));
    free(TAKE(store->former));
    free(TAKE(store->modernised));
}
