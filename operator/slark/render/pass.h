/* One pass of the render controller: what it has gathered, and its work on one item. */
#pragma once

#include "runtime/publisher.h"
#include "slark/render/cluster.h"
#include "slark/render/rivals.h"

/* All objects of one kind. */
typedef struct {
    bool managed;
    Obstacle unreadable;
    KubeObjects objects;
    Rivals rivals;
} Survey;

typedef struct {
    Environment *environment;
    Publisher *publisher;
    Arena arena;
    const char *slark_absence;
    Survey surveys[OBJECT_KINDS];
    /* Which cached objects were found right, and for which spec, so that a pass renders only what has changed. */
    const Map *verified_before;
    Map verified;

    Error failure;        /* the last request that failed, if any */
    bool unwatched_rival; /* a ConfigMap that no informer shows stands in an item's way */
} Pass;

/* Makes the item's objects right and submits its status. */
void pass_reconcile_item(Pass *pass, const KubeObject *object, const Verdict *verdict);
void pass_done(Pass *pass);
