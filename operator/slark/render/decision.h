/* What to do with one item's objects, and what its Ready condition says. Pure. */
#pragma once

#include "slark/render/objects.h"

/* Why an item is not Ready. The zero value is no obstacle. */
typedef struct {
    const char *reason, *message;
} Obstacle;

/* What is known of the place of one of the item's objects. */
typedef struct {
    bool managed;        /* this process writes such objects: it has the role, and slark is there if need be */
    Obstacle unreadable; /* why they cannot be seen */
    const char *rival;   /* says which hand-written object has the name, a key or the category; or NULL */
    bool duplicate;      /* our object exists, and repeats what a hand-written one of its kind holds */
} Site;

typedef enum { ACTION_LEAVE, ACTION_WRITE, ACTION_REMOVE } Action;

typedef struct {
    Action actions[OBJECT_KINDS];
    Obstacle obstacle;
    bool stalled; /* only a person can clear the obstacle, by changing this item or its rival */
} Decision;

Decision decide_item(const Verdict *verdict, const Site sites[OBJECT_KINDS]);
