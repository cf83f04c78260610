/* Conditions, and writing statuses without waiting for the API server. */
#pragma once

#include "kube/informer.h"

typedef struct {
    const char *type;
    const char *status; /* "True", "False" or "Unknown" */
    const char *reason, *message;
} KubeCondition;

/* The object's condition of this type, or NULL. */
const cJSON *kube_condition_find(const KubeObject *object, const char *type);
/* Its status if it describes the present generation, else NULL. */
const char *kube_condition_status(const KubeObject *object, const char *type);

/* Appends the condition to status.conditions, for the object's generation. It keeps the object's lastTransitionTime
 * unless the condition's status has changed. */
void kube_condition_set(cJSON *status, const KubeObject *object, KubeCondition condition, int64_t now);
/* Corrects transition times that came from a lagging cache, given the status that was last written, or NULL.
 * The status writer does this by itself. */
void kube_conditions_follow(cJSON *status, const cJSON *previous, int64_t now);

/* Writes one field manager's part of the statuses of one informer's objects, on a thread of its own. */
typedef struct KubeStatusWriter KubeStatusWriter;

typedef struct {
    KubeClient *client;
    KubeInformer *informer; /* join it before the writer is freed */
    const char *manager;
    void (*on_error)(const char *queue, const char *key, const Error *error); /* optional */
} KubeStatusWriterOptions;

KubeStatusWriter *kube_status_writer_new(const KubeStatusWriterOptions *options);
/* Takes `status` and returns at once. The latest status of an object wins, and is tried until it is written or the
 * object is gone. Nothing is written if the object already shows it, unless this writer has fields to withdraw.
 * If someone else changes those fields later, they are written again. */
void kube_status_writer_submit(KubeStatusWriter *writer, const KubeObject *object, cJSON *status);
void kube_status_writer_free(KubeStatusWriter *writer);
