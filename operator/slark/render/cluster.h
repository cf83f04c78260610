/* Where the generated objects and their hand-written kin are in a cluster, and how to watch them. */
#pragma once

#include "runtime/loop.h"
#include "slark/render/config.h"
#include "slark/render/decision.h"

KubeRef object_ref(ObjectKind kind, const Placement *placement, const char *name);
/* Is this kind of object the business of these roles? */
bool roles_cover(const Roles *roles, ObjectKind kind);

/* Have the first lists of items and namespaces ended? Nothing can be decided before. */
bool cluster_known(Environment *environment);
/* Why there is no slark to configure, put in `arena`; or NULL if there is one. */
const char *slark_absence(Environment *environment, Arena *arena);

/* Every rule in the rule namespace, or the ConfigMaps with slark's label, whose values are each a SlarkConfig. */
KubeInformer *objects_watch(Loop *loop, ObjectKind kind, const Placement *placement);
/* Why the cache of such an informer cannot be trusted, if it cannot. The message is put in `arena`. */
Obstacle objects_unreadable(KubeInformer *informer, ObjectKind kind, const Placement *placement, Arena *arena);
/* Does the item's status say that the cluster has no PrometheusRules? */
bool item_lacks_rule_crd(const KubeObject *item);
/* A failed request as a reason and a message, which is put in `arena`. */
Obstacle obstacle_of(const Error *error, Arena *arena);
