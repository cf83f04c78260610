#include "finance/mirror/mirror.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"
#include "json/canonical.h"
#include "runtime/environment.h"

static const char *const OWN_LABELS[] = {API_GROUP "/model", API_GROUP "/month"};

static const char *own_label(const cJSON *object, size_t index)
{
    return text_or(json_entry(object, "metadata.labels", OWN_LABELS[index]), "");
}

Digest mirror_digest(const cJSON *object)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %s ", own_label(object, 0), own_label(object, 1));
    if (json_member(object, "status"))
        json_print_canonical(json_member(object, "status"), &text);
    return digest_of(text.data, text.length);
}

static void *decode(cJSON *object)
{
    Digest *digest = xcalloc(1, sizeof *digest);
    *digest = mirror_digest(object);
    cJSON_DeleteItemFromObjectCaseSensitive(object, "status");
    return digest;
}

KubeInformer *mirror_informer_new(const Mirror *mirror)
{
    return kube_informer_new(mirror->client, &(KubeInformerOptions){.selection.collection.resource = mirror->resource,
                                                                    .decode = decode,
                                                                    .free_value = free,
                                                                    .on_error = log_watch_error});
}

cJSON *mirror_object(KubeRef ref, const char *model, const char *month, cJSON *status)
{
    cJSON *object = kube_body_new(ref);
    cJSON *labels = json_set(object, "metadata.labels", cJSON_CreateObject());
    cJSON_AddStringToObject(labels, OWN_LABELS[0], model);
    cJSON_AddStringToObject(labels, OWN_LABELS[1], month);
    json_set(object, "status", status);
    return object;
}

bool mirror_shows(const KubeObject *cached, const Digest *digest)
{
    return cached && text_equal(((const Digest *)cached->value)->text, digest->text);
}

const char *mirror_model(const KubeObject *cached)
{
    return own_label(cached->json, 0);
}

static void await_turn(Mirror *mirror)
{
    const int64_t cost = 1000 / MIRROR_WRITES_PER_SECOND, now = clock_monotonic();
    mirror->paid_until = (mirror->paid_until > now ? mirror->paid_until : now) + cost;
    int64_t wait = mirror->paid_until - now - MIRROR_WRITE_BURST * cost;
    if (wait > 0)
        stop_wait(wait);
}

static int apply_metadata(Mirror *mirror, KubeRef ref, const cJSON *object, Error *error)
{
    AUTO(json_freep) cJSON *body = kube_body_new(ref);
    cJSON_AddItemReferenceToObject(json_member(body, "metadata"), "labels", json_get(object, "metadata.labels"));
    await_turn(mirror);
    AUTO(json_freep) cJSON *applied = kube_apply(mirror->client, ref, mirror->manager, body, error);
    return applied ? 0 : -1;
}

static int fail(const Mirror *mirror, const char *action, KubeRef ref, Error *error)
{
    return error_wrap(error, "%s %s %s%s%s", action, mirror->resource->kind, text_or(ref.namespace, ""),
                      text_empty(ref.namespace) ? "" : "/", ref.name);
}

int mirror_write(Mirror *mirror, const cJSON *object, const Digest *digest, const KubeObject *cached, Error *error)
{
    KubeRef ref = {mirror->resource, json_string(object, "metadata.namespace"), json_string(object, "metadata.name")};
    bool labelled = cached;
    for (size_t i = 0; labelled && i < COUNT_OF(OWN_LABELS); i++)
        labelled = text_equal(own_label(cached->json, i), own_label(object, i));
    if (labelled || apply_metadata(mirror, ref, object, error) == 0) {
        await_turn(mirror);
        if (kube_replace_status(mirror->client, ref, json_member(object, "status"), error) == 0) {
            text_copy(mirror->last_write.namespace, sizeof mirror->last_write.namespace, ref.namespace);
            text_copy(mirror->last_write.name, sizeof mirror->last_write.name, ref.name);
            mirror->last_write.digest = *digest;
            return 0;
        }
    }
    return fail(mirror, "writing", ref, error);
}

int mirror_delete(Mirror *mirror, const KubeObject *cached, Error *error)
{
    await_turn(mirror);
    const KubeRef ref = {mirror->resource, cached->namespace, cached->name};
    return kube_delete(mirror->client, ref, cached->uid, error) < 0 ? fail(mirror, "deleting", ref, error) : 0;
}

/* A watch keeps the order of writes, so the last stands for all. */
void mirror_await_cache(Mirror *mirror, KubeInformer *cache)
{
    enum { POLL = 20, PATIENCE = 3000 };
    for (int waited = 0; *mirror->last_write.digest.text && waited < PATIENCE; waited += POLL) {
        AUTO(kube_object_releasep)
        const KubeObject *cached = kube_informer_get(cache, mirror->last_write.namespace, mirror->last_write.name);
        if (mirror_shows(cached, &mirror->last_write.digest) || stop_wait(POLL))
            break;
    }
    mirror->last_write.digest = (Digest){0};
}
