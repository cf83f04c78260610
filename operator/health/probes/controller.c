#include "health/probes/controller.h"

#include "base/clock.h"
#include "base/thread.h"
#include "billing/plan/snapshot.h"
#include "health/probes/pace.h"
#include "health/probes/status.h"
#include "kube/queue.h"
#include "kube/status.h"
#include "slark/render/cluster.h"

enum { QUERY_TIMEOUT = 20 }; /* seconds */

#define ROUND "round"

typedef struct {
    uint64_t edit; /* the number of the last edit that concerned the item */
    Pace pace;
} Looks;

/* Edits have a thread of their own, so that they never wait for a routine round. */
typedef struct {
    ProbesController *controller;
    bool for_edits;
    KubeQueue *queue;
    Probes probes;
} Prober;

struct ProbesController {
    Environment *environment;
    KubeStatusWriter *writer;
    Prober edits, routine;
    LoadersPause pause;

    pthread_mutex_t mutex; /* for the rest */
    Map looks;             /* by item */
    uint64_t last_edit;
};

/* 0 if the item's next look is not this prober's. */
static int64_t due_for(const Prober *prober, const Looks *looks)
{
    return looks->pace.edited == prober->for_edits ? looks->pace.due : 0;
}

/* Puts the names of the prober's items that are due into `names`, and returns the number of the last edit. */
static uint64_t take_due(const Prober *prober, Map *names)
{
    ProbesController *controller = prober->controller;
    LOCKED(&controller->mutex);
    MAP_FOREACH (entry, &controller->looks) {
        Looks *looks = entry->value;
        const int64_t due = due_for(prober, looks);
        if (!due || due > clock_monotonic())
            continue;
        pace_looking(&looks->pace);
        map_entry(names, entry->key);
    }
    return controller->last_edit;
}

/* Takes `status`. A result from before the item's last edit is dropped, since another is on its way. */
static void finish(ProbesController *controller, const char *name, uint64_t as_of, const KubeObject *object,
                   cJSON *status, LookOutcome outcome)
{
    LOCKED(&controller->mutex);
    Looks *looks = map_get(&controller->looks, name);
    if (!looks || looks->edit > as_of || stop_requested()) {
        cJSON_Delete(status);
        return;
    }
    if (!object) {
        free(map_remove(&controller->looks, name));
        return;
    }
    kube_status_writer_submit(controller->writer, object, status);

    const int64_t now = clock_monotonic();
    pace_looked(&looks->pace, outcome, 1000 * controller->environment->settings->timing.retry_interval, now);
    kube_queue_add_after(controller->routine.queue, ROUND, looks->pace.due - now);
}

/* Milliseconds until the prober's next look, or 0 if none is planned. */
static int64_t until_next(const Prober *prober)
{
    ProbesController *controller = prober->controller;
    LOCKED(&controller->mutex);
    int64_t first = 0, now = clock_monotonic();
    MAP_FOREACH (entry, &controller->looks) {
        int64_t due = due_for(prober, entry->value);
        if (due && (!first || due < first))
            first = due;
    }
    return !first ? 0 : first > now ? first - now : 1;
}

/* What is wrong with an item depends on its prices, and on the clusters that they are for. */
static bool knows_models(const Environment *environment)
{
    KubeInformerState state = kube_informer_state(environment->models, NULL);
    return state == KUBE_INFORMER_SYNCED || state == KUBE_INFORMER_ABSENT;
}

static int64_t run_round(void *context, const char *key, Error *error)
{
    (void)key, (void)error;
    Prober *prober = context;
    ProbesController *controller = prober->controller;
    if (!knows_models(controller->environment))
        return 0;
    AUTO(map_done) Map names = {0};
    uint64_t as_of = take_due(prober, &names);
    AUTO(snapshot_done) Snapshot snapshot = {0};
    if (map_count(&names))
        snapshot_take(&snapshot, controller->environment);
    MAP_FOREACH (name, &names) {
        if (stop_requested())
            break;
        const KubeObject *object = kube_objects_find(&snapshot.items, NULL, name->key);
        object = object && !object->deleting ? object : NULL;
        cJSON *status = object ? cJSON_CreateObject() : NULL;
        const int64_t cost_before = probes_cost(&prober->probes);
        bool broken = object && probes_status(&prober->probes, &snapshot.plan, object, status);
        if (probes_saw_enforcement(&prober->probes))
            controller->environment->rules_enforced_at = clock_now();
        finish(controller, name->key, as_of, object, status,
               (LookOutcome){broken, probes_cost(&prober->probes) - cost_before});
    }
    probes_end_round(&prober->probes);
    return until_next(prober);
}

static void note_edit(ProbesController *controller, const char *item, PaceEdit *plan)
{
    controller->pause.until = 0;
    LOCKED(&controller->mutex);
    MapEntry *entry = map_entry(&controller->looks, item);
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(Looks));
    Looks *looks = entry->value;
    const int64_t now = clock_monotonic();
    looks->edit = ++controller->last_edit;
    plan(&looks->pace, now);
    kube_queue_add_after(controller->edits.queue, ROUND, looks->pace.due - now);
}

static void on_item(void *context, const KubeObject *before, const KubeObject *after)
{
    if (after && (spec_changed(before, after) || item_lacks_rule_crd(before) != item_lacks_rule_crd(after)))
        note_edit(context, after->name, pace_item_edited);
}

static void note_priced_items(ProbesController *controller, const KubeObject *object, PaceEdit *plan)
{
    const CostModel *model = object ? object->value : NULL;
    if (model && !model->problem.message)
        ARRAY_FOREACH (price, &model->prices)
            note_edit(controller, price->item, plan);
}

static const cJSON *clusters_of(const KubeObject *model)
{
    return model ? json_get(model->json, "spec.clusters") : NULL;
}

static void on_model(void *context, const KubeObject *before, const KubeObject *after)
{
    ProbesController *controller = context;
    if (!before && !after) /* rounds may have waited for the first list */
        kube_queue_add(controller->edits.queue, ROUND);
    if (!spec_changed(before, after))
        return;
    PaceEdit *plan = json_equal(clusters_of(before), clusters_of(after)) ? pace_prices_edited : pace_clusters_edited;
    note_priced_items(controller, before, plan);
    note_priced_items(controller, after, plan);
}

static void prober_start(Prober *prober, ProbesController *controller, const char *name, bool for_edits)
{
    const Environment *environment = controller->environment;
    *prober = (Prober){controller, for_edits,
                       .probes = {.settings = environment->settings,
                                  .client = environment->client,
                                  .timeout = QUERY_TIMEOUT,
                                  .pause = &controller->pause}};
    prober->queue = kube_queue_new(&(KubeQueueOptions){.name = name, .reconcile = run_round, .context = prober});
}

static void prober_done(Prober *prober)
{
    kube_queue_free(prober->queue);
    probes_done(&prober->probes);
}

ProbesController *probes_controller_start(Environment *environment)
{
    if (!environment->settings->roles.billing)
        return NULL;
    ProbesController *controller = xcalloc(1, sizeof *controller);
    *controller = (ProbesController){.environment = environment, .mutex = PTHREAD_MUTEX_INITIALIZER};
    controller->writer = kube_status_writer_new(&(KubeStatusWriterOptions){.client = environment->client,
                                                                           .informer = environment->items,
                                                                           .manager = "slark-diagnose",
                                                                           .on_error = log_queue_error});
    prober_start(&controller->routine, controller, "diagnose", false);
    prober_start(&controller->edits, controller, "diagnose-edits", true);
    kube_informer_listen(environment->items, on_item, controller);
    kube_informer_listen(environment->models, on_model, controller);
    AUTO(kube_objects_done) KubeObjects items = kube_informer_list(environment->items);
    ARRAY_FOREACH (item, &items)
        note_edit(controller, (*item)->name, pace_item_edited);
    return controller;
}

void probes_controller_free(ProbesController *controller)
{
    if (!controller)
        return;
    prober_done(&controller->edits); /* first, because it adds to the other's queue */
    prober_done(&controller->routine);
    kube_status_writer_free(controller->writer);
    map_done_values(&controller->looks);
    free(controller);
}
