/* What the API server adds to Prometheus's picture. init does without whatever it cannot list. */
#pragma once

#include "base/map.h"
#include "kube/client.h"

#define SLARK_NAMESPACE "cpaas-system" /* by default */

/* The zero value is empty. */
typedef struct {
    Arena arena;
    bool has_namespaces;
    Map namespace_labels; /* as a Site's labels, but with the keys as Kubernetes spells them */
    Pairs queues;         /* of KAI: each one's name and its parent's */
    Strings models, items;
    const char *failure; /* why those could not be listed; NULL if they were, or there can be none */
    bool ruleless;       /* it was seen to have our CRDs, but neither that of PrometheusRules nor slark's namespace */
} ClusterObjects;

/* The client may be NULL. */
ClusterObjects cluster_objects_list(KubeClient *client, bool with_queues);
void cluster_objects_done(ClusterObjects *objects);
