/* Reads the cluster's Prometheus objects, for what they select. The chart grants that only on request. */
#pragma once

#include <stdatomic.h>

#include "health/probes/selection.h"
#include "kube/client.h"

/* What the last look found if it was in vain, so that a cluster at rest is seldom asked. The zero value is "look".
 * Threads may share it. */
typedef struct {
    _Atomic int64_t until; /* monotonic */
    atomic_bool forbidden;
} LoadersPause;

/* Never fails: what cannot be read is not known. `pause` may be NULL. All of the result lies in the arena. */
Selection loaders_read(KubeClient *client, const char *rule_namespace, LoadersPause *pause, Arena *arena);
