#include "billing/status/writers.h"

#include "billing/status/status.h"
#include "billing/status/gauges.h"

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

Showing showing_new(const Environment *environment)
{
    return (Showing){writer_for(environment, environment->items), writer_for(environment, environment->models)};
}

int showing_update(const Showing *showing, const Snapshot *snapshot, const Books *books, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) ARRAY(Update) updates = {0};
    ledger_begin(books->ledger, LEDGER_READ);
    HourFilter filter = {.from = listed_from(books->now), .meter = books->settings->cluster_name};
    AUTO(array_done) Hours listed = ledger_hours(books->ledger, filter, &arena);
    ARRAY_FOREACH (planned, &snapshot->plan.models) {
        const KubeObject *object = kube_objects_find(&snapshot->models, NULL, planned->model->name);
        *ARRAY_PUSH(&updates) = (Update){showing->models, object, model_status(books, planned, object)};
    }
    ARRAY_FOREACH (verdict, &snapshot->plan.verdicts.verdicts) {
        const KubeObject *object = kube_objects_find(&snapshot->items, NULL, verdict->item->name);
        *ARRAY_PUSH(&updates) = (Update){showing->items, object, item_status(verdict, &listed, books->now)};
    }
    int result = ledger_end(books->ledger, error);
    ARRAY_FOREACH (update, &updates) {
        if (result == 0 && update->writer == showing->models)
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

void showing_halt(const Showing *showing, const Snapshot *snapshot, const Halt *halt, int64_t now)
{
    ARRAY_FOREACH (planned, &snapshot->plan.models) {
        const KubeObject *object = kube_objects_find(&snapshot->models, NULL, planned->model->name);
        cJSON *status = model_status_halted(planned, object, halt, now);
        gauges_set(object->name, status);
        kube_status_writer_submit(showing->models, object, status);
    }
    gauges_sweep();
}

void showing_done(Showing *showing)
{
    kube_status_writer_free(showing->items);
    kube_status_writer_free(showing->models);
}
