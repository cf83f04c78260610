/* slark's pods, straight from the API server. A cache could lack a pod that has just read the old config, or show one
 * as ready that has just been evicted. */
#pragma once

#include "kube/client.h"
#include "slark/restart/rollout.h"

/* Appends those that match and are neither terminating nor finished, with their text in `arena`. */
int pods_list(KubeClient *client, const char *namespace, const char *selector, Arena *arena, Pods *pods, Error *error);
