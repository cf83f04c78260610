#include "health/probes/controller.h"

#include "base/clock.h"
#include "base/thread.h"
#include "billing/plan/snapshot.h"
#include "health/probes/status.h"
#include "kube/queue.h"
#include "kube/status.h"

/* Seconds. */
enum { QUERY_TIMEOUT = 20, WHILE_BROKEN = 10, WHILE_WELL = 60 };
/* An item that stays broken is looked at less often after this many looks, as it may stay so for months. */
enum { EAGER_LOOKS = 30 };
/* An edit of a CostModel makes hours due, and their queries go first. */
enum { AFTER_BILLING_MS = 1000 };

#define ROUND "round"

typedef struct {
    uint64_t edit;   /* the number of the last edit that concerned the item */
    bool edited;     /* no round has taken it since */
    int64_t due;     /* of the next routine look; 0 while none is planned */
    int eager_looks; /* since it was last edited or well */
} Schedule;

/* Edits have a thread of their own, so that they never wait for a routine round. */
typedef struct {
    DiagnoseController *controller;
    bool for_edits;
    KubeQueue *queue;
    Probes probes;
} Lane;

struct DiagnoseController {
    Environment *environment;
    KubeStatusWriter *writer;
    Lane edits, routine;

    pthread_mutex_t mutex; /* for the rest */
    Map schedules;         /* by item */
    uint64_t last_edit;
};

/* Puts the names of the lane's items that are due into `names`, and returns the number of the last edit. */
static uint64_t take_due(const Lane *lane, Map *names)
{
    DiagnoseController *controller = lane->controller;
    LOCKED(&controller->mutex);
    MAP_FOREACH (entry, &controller->schedules) {
        Schedule *schedule = entry->value;
        if (lane->for_edits ? !schedule->edited : !schedule->due || schedule->due > clock_monotonic())
            continue;
        schedule->edited = false;
        schedule->due = 0;
        map_entry(names, entry->key);
    }
    return controller->last_edit;
}

/* Takes `status`. A result from before the item's last edit is dropped, since another is on its way. */
static void finish(DiagnoseController *controller, const char *name, uint64_t as_of, const KubeObject *object,
                   cJSON *status, bool broken)
{
    LOCKED(&controller->mutex);
    Schedule *schedule = map_get(&controller->schedules, name);
    if (!schedule || schedule->edit > as_of || stop_requested()) {
        cJSON_Delete(status);
        return;
    }
    if (!object) {
        free(map_remove(&controller->schedules, name));
        return;
    }
    kube_status_writer_submit(controller->writer, object, status);

    bool eager = broken && schedule->eager_looks < EAGER_LOOKS;
    schedule->eager_looks = broken ? schedule->eager_looks + eager : 0;
    int64_t seconds = eager ? WHILE_BROKEN : WHILE_WELL;
    int64_t retry = controller->environment->settings->timing.retry_interval;
    int64_t period = 1000 * (retry < seconds ? retry : seconds), now = clock_monotonic();
    /* On a common beat, so that items share their rounds. */
    schedule->due = now - now % period + period;
    kube_queue_add_after(controller->routine.queue, ROUND, schedule->due - now);
}

/* Milliseconds until the next routine look, or 0 if none is planned. */
static int64_t until_next(DiagnoseController *controller)
{
    LOCKED(&controller->mutex);
    int64_t first = 0, now = clock_monotonic();
    MAP_FOREACH (entry, &controller->schedules) {
        int64_t due = ((const Schedule *)entry->value)->due;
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
    Lane *lane = context;
    DiagnoseController *controller = lane->controller;
    if (!knows_models(controller->environment))
        return 0;
    AUTO(map_done) Map names = {0};
    uint64_t as_of = take_due(lane, &names);
    AUTO(snapshot_done) Snapshot snapshot = {0};
    if (map_count(&names))
        snapshot_take(&snapshot, controller->environment);
    MAP_FOREACH (name, &names) {
        if (stop_requested())
            break;
        const KubeObject *object = kube_objects_find(&snapshot.items, NULL, name->key);
        object = object && !object->deleting ? object : NULL;
        cJSON *status = object ? cJSON_CreateObject() : NULL;
        bool broken = object && diagnose_status(&lane->probes, &snapshot.plan, object, status);
        finish(controller, name->key, as_of, object, status, broken);
    }
    probes_end_round(&lane->probes);
    return lane->for_edits ? 0 : until_next(controller);
}

static void note_edit(DiagnoseController *controller, const char *item, int64_t delay)
{
    LOCKED(&controller->mutex);
    MapEntry *entry = map_entry(&controller->schedules, item);
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(Schedule));
    *(Schedule *)entry->value = (Schedule){.edit = ++controller->last_edit, .edited = true};
    kube_queue_add_after(controller->edits.queue, ROUND, delay);
}

static void on_item(void *context, const KubeObject *before, const KubeObject *after)
{
    if (after && spec_changed(before, after))
        note_edit(context, after->name, 0);
}

static void note_priced_items(DiagnoseController *controller, const KubeObject *object)
{
    const CostModel *model = object ? object->value : NULL;
    if (model && !model->problem.message)
        ARRAY_FOREACH (price, &model->prices)
            note_edit(controller, price->item, AFTER_BILLING_MS);
}

static void on_model(void *context, const KubeObject *before, const KubeObject *after)
{
    DiagnoseController *controller = context;
    if (!before && !after) /* rounds may have waited for the first list */
        kube_queue_add(controller->edits.queue, ROUND);
    if (!spec_changed(before, after))
        return;
    note_priced_items(controller, before);
    note_priced_items(controller, after);
}

static void lane_start(Lane *lane, DiagnoseController *controller, const char *name, bool for_edits)
{
    const Environment *environment = controller->environment;
    *lane =
        (Lane){controller, for_edits,
               .probes = {.settings = environment->settings, .client = environment->client, .timeout = QUERY_TIMEOUT}};
    lane->queue = kube_queue_new(&(KubeQueueOptions){.name = name, .reconcile = run_round, .context = lane});
}

static void lane_done(Lane *lane)
{
    kube_queue_free(lane->queue);
    probes_done(&lane->probes);
}

DiagnoseController *diagnose_controller_start(Environment *environment)
{
    if (!environment->settings->roles.billing)
        return NULL;
    DiagnoseController *controller = xcalloc(1, sizeof *controller);
    *controller = (DiagnoseController){.environment = environment, .mutex = PTHREAD_MUTEX_INITIALIZER};
    controller->writer = kube_status_writer_new(&(KubeStatusWriterOptions){.client = environment->client,
                                                                           .informer = environment->items,
                                                                           .manager = "slark-diagnose",
                                                                           .on_error = log_queue_error});
    lane_start(&controller->routine, controller, "diagnose", false);
    lane_start(&controller->edits, controller, "diagnose-edits", true);
    kube_informer_listen(environment->items, on_item, controller);
    kube_informer_listen(environment->models, on_model, controller);
    AUTO(kube_objects_done) KubeObjects items = kube_informer_list(environment->items);
    ARRAY_FOREACH (item, &items)
        note_edit(controller, (*item)->name, 0);
    return controller;
}

void diagnose_controller_free(DiagnoseController *controller)
{
    if (!controller)
        return;
    lane_done(&controller->edits); /* first, because it adds to the other's queue */
    lane_done(&controller->routine);
    kube_status_writer_free(controller->writer);
    map_done_values(&controller->schedules);
    free(controller);
}
