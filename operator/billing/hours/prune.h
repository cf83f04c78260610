/* Drops the lines of old, final hours (--keep-lines), a short transaction at a time. */
#pragma once

#include "billing/hours/billing.h"
#include "kube/informer.h"
#include "ledger/changes.h"

/* The zero value has nothing to do. */
typedef struct {
    bool sweeping;
    int64_t from;    /* before this hour, nothing is left to drop unless the hours or the Budgets change */
    int64_t dropped; /* hours, in this sweep */
    ChangeCursor cursor;
    int64_t spared; /* a sum that changes with the ranges that are spared */
} Pruning;

/* One step, after which `sweeping` says whether more are due. It spares the hours that a Budget in the cache counts by
 * their lines. After a failure, begin again with the zero value. */
int pruning_step(Pruning *pruning, const Billing *billing, KubeInformer *budgets, Error *error);
