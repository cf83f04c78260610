#include "billing/plan/snapshot.h"

void snapshot_take(Snapshot *snapshot, const Environment *environment)
{
    snapshot_done(snapshot);
    if (environment->models)
        snapshot->models = kube_informer_list(environment->models);
    snapshot->items = kube_informer_list(environment->items);
    AUTO(array_done) BillingItems items = billing_items_of(&snapshot->items);
    AUTO(array_done) CostModels models = cost_models_of(&snapshot->models);
    snapshot->plan = plan_make(&items, &models, environment->settings);
}

void snapshot_done(Snapshot *snapshot)
{
    plan_done(&snapshot->plan);
    kube_objects_done(&snapshot->items);
    kube_objects_done(&snapshot->models);
    *snapshot = (Snapshot){0};
}
