/* The thread of a controller that looks at everything in each pass, and the informers that wake it. */
#pragma once

#include "kube/queue.h"
#include "runtime/environment.h"

typedef struct {
    const char *name;
    KubeReconcile *pass;
    void *context;
    int64_t delay; /* milliseconds from a change to the pass, in which further changes gather */
    /* Which writes to a BillingItem's status call for a pass: those to its claims, its objects or these conditions. */
    const char *conditions[2];
} LoopOptions;

typedef struct Loop Loop;

/* Sets `*loop` before the first pass. Changes to the items' specs, and to slark's namespace, wake it. */
void loop_start(Loop **loop, Environment *environment, const LoopOptions *options);
/* From a pass: starts an informer whose every change wakes the loop, and which lives as long as the loop. */
KubeInformer *loop_watch(Loop *loop, KubeInformerOptions options);
/* After stop_request() and environment_join(). */
void loop_free(Loop *loop);
