/* A cache of a collection, kept up to date by list and watch on a thread of its own.
 *
 * Cached objects are immutable and counted, so a snapshot stays valid, without a lock, while the cache moves on. */
#pragma once

#include "kube/client.h"

typedef struct {
    const char *namespace, *name, *uid, *resource_version;
    int64_t generation;
    int64_t created; /* seconds since the epoch */
    bool deleting;
    const cJSON *json; /* without managedFields and kubectl's last-applied annotation */
    const void *value; /* what the informer's `decode` made of it, or NULL */
} KubeObject;

/* Sorted by namespace, then name. */
typedef ARRAY(const KubeObject *) KubeObjects;

typedef struct {
    KubeSelection selection; /* copied */
    /* Optional. Runs once for each version of an object, and may prune the JSON to what is worth caching. */
    void *(*decode)(cJSON *object);
    void (*free_value)(void *value);
    /* Optional. Told of each failure to list or watch, and with NULL of the recovery that follows. */
    void (*on_error)(const KubeResource *resource, const Error *error);
} KubeInformerOptions;

/* Runs on the informer's thread once the cache has changed, and must not block. `before` is NULL for a new object and
 * `after` for a deleted one. Both are NULL when kube_informer_state() has changed. */
typedef void KubeListener(void *context, const KubeObject *before, const KubeObject *after);

typedef enum {
    KUBE_INFORMER_STARTING, /* no list has ended yet */
    KUBE_INFORMER_SYNCED,   /* it stays so through later failures, with what was last seen */
    KUBE_INFORMER_ABSENT,   /* the server has no such resource (a missing CRD); the cache is empty until it has */
    KUBE_INFORMER_FAILING,  /* every list so far has failed */
} KubeInformerState;

typedef struct KubeInformer KubeInformer;

KubeInformer *kube_informer_new(KubeClient *client, const KubeInformerOptions *options);
/* At any time. The context must live until kube_informer_join(). */
void kube_informer_listen(KubeInformer *informer, KubeListener *listener, void *context);
/* From any thread. It does nothing a second time, or once a stop has been requested. */
void kube_informer_start(KubeInformer *informer);
/* Waits for the thread, which ends when a stop is requested (base/thread.h). No listener is called afterwards. */
void kube_informer_join(KubeInformer *informer);
/* Joins first, if need be. */
void kube_informer_free(KubeInformer *informer);

const KubeResource *kube_informer_resource(const KubeInformer *informer);
/* Fills `error`, which may be NULL, with the present failure, or ERROR_NONE. */
KubeInformerState kube_informer_state(KubeInformer *informer, Error *error);
KubeObjects kube_informer_list(KubeInformer *informer);
/* The object or NULL; release it. */
const KubeObject *kube_informer_get(KubeInformer *informer, const char *namespace, const char *name);

/* A borrowed object, or NULL. */
const KubeObject *kube_objects_find(const KubeObjects *objects, const char *namespace, const char *name);
void kube_objects_done(KubeObjects *objects);
void kube_object_releasep(const KubeObject **object);
