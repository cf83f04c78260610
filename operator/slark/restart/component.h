/* Restarts one component of slark, the agent or the server, when the ConfigMaps that it reads change. */
#pragma once

#include "slark/render/cluster.h"
#include "slark/restart/store.h"

typedef struct {
    Environment *environment;
    ObjectKind kind; /* of the ConfigMaps */
    const char *selector, *fallback_selector;
    KubeInformer *configs;
    Store store;
    Digest digest;                  /* of the content at the last pass */
    int64_t changed_at, evicted_at; /* monotonic */
} Component;

/* What a pass has found and done. The zero value says nothing. */
typedef struct {
    Arena arena;
    bool known; /* false until the ConfigMaps have been listed */
    KubeObjects configs;
    Rollout rollout;
    Obstacle hold;       /* what keeps the pods from having every config */
    const char *no_pods; /* says so, if there are none */
    int64_t again;       /* milliseconds until a pass is due even if nothing changes, or 0 */
} Progress;

Component component_new(Environment *environment, ObjectKind kind);
/* Takes the restart one step further. A failure is in `progress->hold` as well. */
int component_reconcile(Component *component, Loop *loop, Progress *progress, Error *error);
void component_done(Component *component);
void progress_done(Progress *progress);
