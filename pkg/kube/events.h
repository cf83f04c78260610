/* Events, sent in the background and at best effort. One that repeats within ten minutes is dropped. */
#pragma once

#include "kube/informer.h"

typedef struct {
    bool warning;
    const char *action; /* what was being done: "Restart" */
    const char *reason; /* "MalformedConfig" */
    const char *note;   /* cut to the server's limit */
} KubeEvent;

typedef struct KubeRecorder KubeRecorder;

KubeRecorder *kube_recorder_new(KubeClient *client, const char *controller, const char *instance);
void kube_recorder_send(KubeRecorder *recorder, const KubeResource *resource, const KubeObject *object,
                        KubeEvent event);
/* Waits for the API server. While that keeps an Event of this object and `occasion`, no process makes a second. */
int kube_recorder_create(KubeRecorder *recorder, const KubeResource *resource, const KubeObject *object,
                         KubeEvent event, const char *occasion, Error *error);
void kube_recorder_free(KubeRecorder *recorder);
