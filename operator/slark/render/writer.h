/* Reads and writes of single generated objects. A cache may lag, and shows no ConfigMap that lacks slark's label, so
 * nothing is written or removed on its word alone. */
#pragma once

#include "slark/render/cluster.h"

/* Sets `*live` to whatever has the name of the item's object, or to NULL. The caller frees it. */
int object_fetch(Environment *environment, ObjectKind kind, const char *item, cJSON **live, Error *error);
/* Turns `live`, which was just fetched and may be NULL, into `wanted`. ERROR_CONFLICT if it has changed since. */
int object_write(Environment *environment, ObjectKind kind, const cJSON *live, const cJSON *wanted, Error *error);
/* Removes the item's object, if there is one and it is not hand-written. */
int object_remove(Environment *environment, ObjectKind kind, const char *item, Error *error);
/* The same if the item is gone and did not let go of it. The garbage collector would too, but can be minutes late. */
int object_collect(Environment *environment, ObjectKind kind, const char *item, Error *error);
