/* Which of KAI's queues are leaves. No label tells, and a parent's figures include its children's. Pure. */
#pragma once

#include "init/site.h"

/* The zero value is empty. */
typedef struct {
    Strings leaves, parents;
    Strings sums; /* for each parent that was guessed: "a = b + c" */
    bool guessed;
} Hierarchy;

/* Adds the site's queues. `objects` pairs the name of each Queue in the cluster with its parent's, or is empty. Unless
 * they are the site's, a queue is taken for a parent if it held, nearly always, what some others held together. */
void hierarchy_add(Hierarchy *hierarchy, const Site *site, const Pairs *objects, Arena *arena);
void hierarchy_done(Hierarchy *hierarchy);
