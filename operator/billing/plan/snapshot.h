/* The BillingItems and CostModels at one moment, and the plan that follows from them. */
#pragma once

#include "billing/plan/plan.h"
#include "runtime/environment.h"

/* The zero value is empty. */
typedef struct {
    KubeObjects items, models;
    Plan plan;
} Snapshot;

/* Replaces the contents. Without the billing role there are no models. */
void snapshot_take(Snapshot *snapshot, const Environment *environment);
void snapshot_done(Snapshot *snapshot);
