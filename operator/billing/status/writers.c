#include "billing/status/writers.h"

#include "billing/hours/retry.h"
#include "billing/status/gauges.h"
#include "billing/status/status.h"

typedef struct {
    KubeStatusWriter *writer;
    const KubeObject *object;
    cJSON *status;
} Update;

static KubeStatusWriter *writer_for(const Environment *environment, KubeInformer *informer)
{
    return kube_status_writer_new(&(KubeStatusWriterOptions){
        .client = environment->client, .informer = informer, .manager = "slark-billing", .on_error = log_queue_error});
}

StatusWriters status_writers_new(const Environment *environment)
{
    return (StatusWriters){.items = writer_for(environment, environment->items),
                           .models = writer_for(environment, environment->models)};
}

/* With NULL, of all models. */
static void forget_pasts(StatusWriters *writers, const Plan *kept)
{
    for (MapEntry *entry = map_first(&writers->pasts), *next; entry; entry = next) {
        next = map_next(entry);
        if (kept && plan_model(kept, entry->key))
            continue;
        past_months_done(entry->value);
        free(map_remove(&writers->pasts, entry->key));
    }
}

int status_writers_publish(StatusWriters *writers, const Snapshot *snapshot, const Billing *billing, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) ARRAY(Update) updates = {0};
    ledger_begin(billing->ledger, LEDGER_READ);
    HourFilter filter = {.from = listed_from(billing->now), .biller = billing->settings->cluster_name};
    AUTO(array_done) Hours listed = ledger_hours(billing->ledger, filter, &arena);
    ARRAY_FOREACH (planned, &snapshot->plan.models) {
        const KubeObject *object = kube_objects_find(&snapshot->models, NULL, planned->model->name);
        PastMonths *past = map_value(&writers->pasts, object->name, sizeof *past);
        *ARRAY_PUSH(&updates) = (Update){writers->models, object, model_status(billing, planned, object, past)};
    }
    forget_pasts(writers, &snapshot->plan);
    ARRAY_FOREACH (verdict, &snapshot->plan.verdicts.verdicts) {
        const KubeObject *object = kube_objects_find(&snapshot->items, NULL, verdict->item->name);
        *ARRAY_PUSH(&updates) = (Update){writers->items, object, item_status(verdict, &listed, billing->now)};
    }
    int result = ledger_end(billing->ledger, error);
    ARRAY_FOREACH (update, &updates) {
        if (result == 0 && update->writer == writers->models)
            gauges_set(update->object->name, update->status);
        if (result == 0)
            kube_status_writer_submit(update->writer, update->object, update->status);
        else
            cJSON_Delete(update->status);
    }
    if (result == 0)
        gauges_sweep();
    return result;
}

void status_writers_halt(const StatusWriters *writers, const Snapshot *snapshot, const Halt *halt, int64_t now)
{
    ARRAY_FOREACH (planned, &snapshot->plan.models) {
        const KubeObject *object = kube_objects_find(&snapshot->models, NULL, planned->model->name);
        cJSON *status = model_status_halted(planned, object, halt, now);
        gauges_set(object->name, status);
        kube_status_writer_submit(writers->models, object, status);
    }
    gauges_sweep();
}

void status_writers_forget(StatusWriters *writers)
{
    forget_pasts(writers, NULL);
}

void status_writers_done(StatusWriters *writers)
{
    status_writers_forget(writers);
    kube_status_writer_free(writers->items);
    kube_status_writer_free(writers->models);
}
