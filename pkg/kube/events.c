#include "kube/events.h"

#include <string.h>

#include "base/clock.h"
#include "base/crypto.h"
#include "base/map.h"
#include "base/text.h"
#include "base/thread.h"
#include "base/timestamp.h"
#include "kube/microtime.h"
#include "kube/queue.h"

enum { QUIET_MS = 10 * MINUTE * 1000, MOST_REMEMBERED = 4096 };
enum { NOTE_LIMIT = 1024, WORD_LIMIT = 128, NAME_PREFIX_LIMIT = 200 };

static const KubeResource EVENTS = {"events.k8s.io/v1", "Event", "events"};

struct KubeRecorder {
    KubeClient *client;
    char *controller, *instance;
    KubeQueue *queue;
    pthread_mutex_t mutex;
    Map recent; /* by fingerprint: the Event to send, or NULL once it is sent */
};

/* A key comes up twice: to send its Event, and ten minutes later to be forgotten. */
static cJSON *take_event(KubeRecorder *recorder, const char *key)
{
    LOCKED(&recorder->mutex);
    cJSON *event = map_remove(&recorder->recent, key);
    if (event)
        map_entry(&recorder->recent, key);
    return event;
}

static cJSON *create(const KubeRecorder *recorder, const cJSON *event, Error *error)
{
    return kube_create(recorder->client, (KubeRef){&EVENTS, json_string(event, "metadata.namespace"), NULL}, event,
                       error);
}

static int64_t reconcile(void *context, const char *key, Error *error)
{
    KubeRecorder *recorder = context;
    AUTO(json_freep) cJSON *event = take_event(recorder, key);
    if (!event)
        return 0;
    AUTO(json_freep) cJSON *created = create(recorder, event, error);
    if (created || error->kind != ERROR_UNAVAILABLE)
        return QUIET_MS;
    /* Its name is fixed, so a second try cannot make a second Event. */
    LOCKED(&recorder->mutex);
    map_entry(&recorder->recent, key)->value = TAKE(event);
    return -1;
}

KubeRecorder *kube_recorder_new(KubeClient *client, const char *controller, const char *instance)
{
    KubeRecorder *recorder = xcalloc(1, sizeof *recorder);
    *recorder = (KubeRecorder){
        .client = client,
        .controller = xstrdup(controller),
        .instance = xstrdup(text_or(instance, controller)),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    recorder->queue =
        kube_queue_new(&(KubeQueueOptions){.name = "events", .reconcile = reconcile, .context = recorder});
    return recorder;
}

static void set_cut(cJSON *event, const char *path, const char *text, size_t limit)
{
    char cut[NOTE_LIMIT + 1];
    text_copy(cut, limit + 1, text_or(text, ""));
    json_set_string(event, path, cut);
}

/* As much of the object's name as an Event's may hold, then something unique. */
static const char *event_name(const char *object_name, Digest unique, Arena *arena)
{
    size_t length = strspn(object_name, "abcdefghijklmnopqrstuvwxyz0123456789-.");
    length = length > NAME_PREFIX_LIMIT ? NAME_PREFIX_LIMIT : length;
    while (length && strchr("-.", object_name[length - 1]))
        length--;
    return arena_printf(arena, "%.*s%s%.16s", (int)length, object_name, length ? "." : "", unique.text);
}

static cJSON *event_new(const KubeRecorder *recorder, const KubeResource *resource, const KubeObject *object,
                        KubeEvent event, Digest unique)
{
    AUTO(arena_done) Arena arena = {0};
    cJSON *json = kube_body_new(
        (KubeRef){&EVENTS, text_or(object->namespace, "default"), event_name(object->name, unique, &arena)});
    json_set_string(json, "eventTime", kube_micro_time(clock_now_microseconds()).text);
    json_set_string(json, "type", event.warning ? "Warning" : "Normal");
    json_set_string(json, "reportingController", recorder->controller);
    set_cut(json, "reportingInstance", recorder->instance, WORD_LIMIT);
    set_cut(json, "action", event.action, WORD_LIMIT);
    set_cut(json, "reason", event.reason, WORD_LIMIT);
    set_cut(json, "note", event.note, NOTE_LIMIT);
    json_set_string(json, "regarding.apiVersion", resource->api_version);
    json_set_string(json, "regarding.kind", resource->kind);
    json_set_string(json, "regarding.namespace", object->namespace);
    json_set_string(json, "regarding.name", object->name);
    json_set_string(json, "regarding.uid", object->uid);
    return json;
}

void kube_recorder_send(KubeRecorder *recorder, const KubeResource *resource, const KubeObject *object, KubeEvent event)
{
    AUTO(buffer_done) Buffer identity = {0};
    buffer_printf(&identity, "%s\n%d\n%s\n%s\n%s", object->uid, event.warning, event.action, event.reason,
                  text_or(event.note, ""));
    Digest fingerprint = digest_of(identity.data, identity.length);

    LOCKED(&recorder->mutex);
    if (map_has(&recorder->recent, fingerprint.text) || map_count(&recorder->recent) >= MOST_REMEMBERED)
        return;
    map_entry(&recorder->recent, fingerprint.text)->value =
        event_new(recorder, resource, object, event, digest_random());
    kube_queue_add(recorder->queue, fingerprint.text);
}

int kube_recorder_create(KubeRecorder *recorder, const KubeResource *resource, const KubeObject *object,
                         KubeEvent event, const char *occasion, Error *error)
{
    AUTO(buffer_done) Buffer identity = {0};
    buffer_printf(&identity, "%s\n%s", object->uid, occasion);
    AUTO(json_freep)
    cJSON *json = event_new(recorder, resource, object, event, digest_of(identity.data, identity.length));
    AUTO(json_freep) cJSON *created = create(recorder, json, error);
    return created || error->kind == ERROR_CONFLICT ? 0 : -1;
}

void kube_recorder_free(KubeRecorder *recorder)
{
    if (!recorder)
        return;
    kube_queue_free(recorder->queue);
    MAP_FOREACH (entry, &recorder->recent)
        cJSON_Delete(entry->value);
    map_done(&recorder->recent);
    free(recorder->controller);
    free(recorder->instance);
    free(recorder);
}
