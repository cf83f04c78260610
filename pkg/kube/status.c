#include "kube/status.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "base/thread.h"
#include "kube/fields.h"
#include "kube/object.h"
#include "kube/queue.h"

/* How long after someone's change a status is checked. It bounds the pace of two writers who disagree. */
enum { REPAIR_DELAY_MS = 1000 };

/* One object's status. Only the queue's thread removes an entry, or touches `written` and `in_doubt`. */
typedef struct {
    char *namespace, *name;
    char *uid; /* whom `wanted` is for */
    cJSON *wanted;
    char *written_uid;
    cJSON *written; /* what the server has from us, however far the cache lags */
    bool in_doubt;  /* a write has failed, and may have taken effect all the same */
} Entry;

struct KubeStatusWriter {
    KubeStatusWriterOptions options;
    char *manager;
    KubeQueue *queue;
    pthread_mutex_t mutex;
    Map entries; /* by object key */
};

/* A status to write, and the cached object that it is for. */
typedef struct {
    Entry *entry;
    const KubeObject *object;
    cJSON *status;
} Job;

static void entry_free(Entry *entry)
{
    free(entry->namespace);
    free(entry->name);
    free(entry->uid);
    free(entry->written_uid);
    cJSON_Delete(entry->wanted);
    cJSON_Delete(entry->written);
    free(entry);
}

static void job_done(Job *job)
{
    kube_object_release(job->object);
    cJSON_Delete(job->status);
}

/* The cached object, unless it is gone or another has its name. */
static const KubeObject *find(KubeStatusWriter *writer, const char *namespace, const char *name, const char *uid)
{
    const KubeObject *object = kube_informer_get(writer->options.informer, namespace, name);
    if (object && !text_equal(object->uid, uid))
        kube_object_releasep(&object);
    return object;
}

/* Forgets the entry, and returns no job, if its object is gone. */
static Job take_job(KubeStatusWriter *writer, const char *key)
{
    LOCKED(&writer->mutex);
    Entry *entry = map_get(&writer->entries, key);
    if (!entry)
        return (Job){0};
    const KubeObject *object = find(writer, entry->namespace, entry->name, entry->uid);
    if (!object) {
        entry_free(map_remove(&writer->entries, key));
        return (Job){0};
    }
    if (!text_equal(entry->written_uid, entry->uid)) {
        free(entry->written_uid);
        entry->written_uid = xstrdup(entry->uid);
        json_freep(&entry->written);
        entry->in_doubt = false;
    }
    return (Job){entry, object, cJSON_Duplicate(entry->wanted, true)};
}

static bool is_shown(const Job *job, const char *manager)
{
    const Entry *entry = job->entry;
    if (entry->in_doubt || !kube_fields_shown(job->status, json_member(job->object->json, "status")))
        return false;
    /* Before our first write, only the server knows what an earlier process left under this manager's name. */
    return entry->written ? json_equal(job->status, entry->written)
                          : kube_fields_kept(job->status, kube_object_status_fields(job->object, manager));
}

static int64_t reconcile(void *context, const char *key, Error *error)
{
    KubeStatusWriter *writer = context;
    AUTO(job_done) Job job = take_job(writer, key);
    Entry *entry = job.entry;
    if (!entry)
        return 0;
    kube_conditions_follow(job.status, entry->written, clock_now());
    if (!is_shown(&job, writer->manager)) {
        KubeRef target = {kube_informer_resource(writer->options.informer), entry->namespace, entry->name};
        bool failed_before = entry->in_doubt;
        const KubeVersion seen = {job.object->uid, job.object->resource_version};
        entry->in_doubt =
            kube_apply_status(writer->options.client, target, seen, writer->manager, job.status, error) < 0;
        /* The cache is about to say that the object is gone. If it does not, something else is missing. */
        if (entry->in_doubt && error->kind == ERROR_NOT_FOUND && !failed_before)
            return REPAIR_DELAY_MS;
        if (entry->in_doubt)
            return error_wrap(error, "writing the status");
    }
    cJSON_Delete(entry->written);
    entry->written = TAKE(job.status);
    return 0;
}

static void on_change(void *context, const KubeObject *before, const KubeObject *after)
{
    KubeStatusWriter *writer = context;
    if (!before)
        return;
    AUTO(freep) char *key = kube_object_key(before->namespace, before->name);
    LOCKED(&writer->mutex);
    if (map_has(&writer->entries, key))
        kube_queue_add_after(writer->queue, key, after ? REPAIR_DELAY_MS : 0);
}

KubeStatusWriter *kube_status_writer_new(const KubeStatusWriterOptions *options)
{
    KubeStatusWriter *writer = xcalloc(1, sizeof *writer);
    *writer = (KubeStatusWriter){
        .options = *options,
        .manager = xstrdup(options->manager),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    writer->queue = kube_queue_new(&(KubeQueueOptions){writer->manager, reconcile, options->on_error, writer});
    kube_informer_listen(options->informer, on_change, writer);
    return writer;
}

void kube_status_writer_submit(KubeStatusWriter *writer, const KubeObject *object, cJSON *status)
{
    AUTO(json_freep) cJSON *wanted = status;
    AUTO(freep) char *key = kube_object_key(object->namespace, object->name);
    LOCKED(&writer->mutex);
    /* A late word on a deleted object must not displace the status of its successor. */
    AUTO(kube_object_releasep) const KubeObject *cached = find(writer, object->namespace, object->name, object->uid);
    if (!cached)
        return;

    MapEntry *slot = map_entry(&writer->entries, key);
    Entry *entry = slot->value;
    if (!entry) {
        entry = slot->value = xcalloc(1, sizeof *entry);
        *entry = (Entry){.namespace = xstrdup(object->namespace), .name = xstrdup(object->name)};
    }
    free(entry->uid);
    entry->uid = xstrdup(object->uid);
    cJSON_Delete(entry->wanted);
    entry->wanted = TAKE(wanted);
    kube_queue_add(writer->queue, key);
}

void kube_status_writer_free(KubeStatusWriter *writer)
{
    if (!writer)
        return;
    kube_queue_free(writer->queue);
    MAP_FOREACH (entry, &writer->entries)
        entry_free(entry->value);
    map_done(&writer->entries);
    free(writer->manager);
    free(writer);
}
