/* A de-duplicating queue of keys, with delays and backoff, and the thread that works it off. */
#pragma once

#include "base/error.h"

/* Makes the present state of `key` right. Returns 0 when done, a positive number of milliseconds after which to look
 * again, or -1 to be tried again with backoff (5 ms, doubling to 30 s, and never before the error's retry_after). */
typedef int64_t KubeReconcile(void *context, const char *key, Error *error);

typedef struct {
    const char *name; /* of the thread */
    KubeReconcile *reconcile;
    void (*on_error)(const char *queue, const char *key, const Error *error); /* optional */
    void *context;
} KubeQueueOptions;

typedef struct KubeQueue KubeQueue;

/* Starts the thread. */
KubeQueue *kube_queue_new(const KubeQueueOptions *options);
/* A key that is already waiting keeps the earlier of its two times. One added while it is worked on runs again. */
void kube_queue_add(KubeQueue *queue, const char *key);
void kube_queue_add_after(KubeQueue *queue, const char *key, int64_t milliseconds);
/* Lets the present reconcile end, drops the other keys and joins the thread. */
void kube_queue_free(KubeQueue *queue);
