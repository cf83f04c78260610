/* Drops the lines of old, final hours (--keep-lines), a short transaction at a time. */
#pragma once

#include "billing/hours/billing.h"
#include "kube/informer.h"

/* The zero value has nothing to do. */
typedef struct {
    bool sweeping;
    int64_t from; /* the hour that the sweep has come to */
} Pruning;

/* Begins a sweep, if --keep-lines asks for any. */
void pruning_begin(Pruning *pruning, const Settings *settings);
/* One step of the sweep. It spares the hours that a Budget in the cache counts by their lines. */
int pruning_step(Pruning *pruning, const Billing *billing, KubeInformer *budgets, Error *error);
