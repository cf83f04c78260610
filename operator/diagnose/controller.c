#include "diagnose/controller.h"

#include "base/clock.h"
#include "base/text.h"
#include "billing/snapshot.h"
#include "diagnose/presence.h"
#include "kube/queue.h"
#include "kube/status.h"
#include "meter/source.h"

/* Seconds. */
enum { PROBE_TIMEOUT = 15, WHILE_MISSING = 10, WHILE_FOUND = 60 };

struct DiagnoseController {
    Environment *environment;
    KubeQueue *queue;
    KubeStatusWriter *writer;
};

typedef struct {
    Presence presence;
    bool priced;
    Error trouble;
} Finding;

static void look_at(const Environment *environment, const Plan *plan, const Method *method, const Cluster *cluster,
                    Finding *finding)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(source_done) Source source = {0};
    Recipe recipe = recipe_of(method, &plan->records, &cluster->prometheus, &arena);
    Presence presence = METRICS_MISSING;
    Error error = {0};
    if (source_open(&source, environment->settings, environment->client, &cluster->prometheus, &error) == 0) {
        source.prom.timeout = PROBE_TIMEOUT;
        if (presence_probe(&source.prom, &recipe, clock_now(), &presence, &error) < 0)
            presence = METRICS_MISSING;
        else if (presence == METRICS_MISSING)
            error_fill(&error, ERROR_NOT_FOUND, "the usage query gives nothing: check that the exporter is scraped");
    }
    if (presence == METRICS_MISSING && finding->presence != METRICS_MISSING) {
        finding->trouble = error;
        error_prefix(&finding->trouble, "cluster %s", cluster->name);
    }
    finding->presence = presence > finding->presence ? presence : finding->presence;
}

/* On every cluster where the method is priced, or else on the operator's own. */
static Finding examine(const Environment *environment, const Plan *plan, const BillingItem *item, const Method *method)
{
    Finding finding = {0};
    ARRAY_FOREACH (planned, &plan->models) {
        ARRAY_FOREACH (cluster, &planned->metered) {
            if (!model_plan_priced(planned, item->name, method->name))
                continue;
            finding.priced = true;
            look_at(environment, plan, method, cluster, &finding);
        }
    }
    if (!finding.priced)
        look_at(environment, plan, method, &(Cluster){.name = plan->cluster_name}, &finding);
    return finding;
}

/* Returns whether MetricsFound holds. */
static bool diagnose(const Environment *environment, const Plan *plan, const KubeObject *object, cJSON *status)
{
    const BillingItem *item = object->value;
    cJSON *methods = json_set(status, "methods", cJSON_CreateArray());
    AUTO(buffer_done) Buffer missing = {0};
    bool any_found = false, priced_missing = false;
    ARRAY_FOREACH (method, &item->methods) {
        if (!method->enabled)
            continue;
        Finding finding = examine(environment, plan, item, method);
        cJSON *entry = json_push_object(methods);
        json_set_string(entry, "name", method->name);
        json_set_string(entry, "metrics", presence_name(finding.presence));
        any_found |= finding.presence != METRICS_MISSING;
        if (finding.presence != METRICS_MISSING)
            continue;
        priced_missing |= finding.priced;
        json_set_string(entry, "message", finding.trouble.message);
        buffer_separate(&missing, "; ");
        buffer_printf(&missing, "%s: %.900s", method->name, finding.trouble.message);
    }
    bool found = !priced_missing && (any_found || !missing.length);
    KubeCondition condition = {"MetricsFound", found ? "True" : "False", found ? "Found" : "Missing",
                               found ? "Prometheus has the metrics" : missing.data};
    kube_condition_set(status, object, condition, clock_now());
    return found;
}

static int64_t reconcile(void *context, const char *name, Error *error)
{
    (void)error;
    const DiagnoseController *controller = context;
    const Environment *environment = controller->environment;
    AUTO(snapshot_done) Snapshot snapshot = {0};
    snapshot_take(&snapshot, environment);
    const KubeObject *object = kube_objects_find(&snapshot.items, NULL, name);
    if (!object || object->deleting)
        return 0;

    cJSON *status = cJSON_CreateObject();
    bool found = true;
    if (((const BillingItem *)object->value)->problem.message)
        kube_condition_set(status, object, (KubeCondition){"MetricsFound", "Unknown", "InvalidSpec", "see Ready"},
                           clock_now());
    else
        found = diagnose(environment, &snapshot.plan, object, status);
    kube_status_writer_submit(controller->writer, object, status);

    int64_t again = found ? WHILE_FOUND : WHILE_MISSING, retry = environment->settings->timing.retry_interval;
    return 1000 * (retry < again ? retry : again);
}

static void on_item(void *context, const KubeObject *before, const KubeObject *after)
{
    const DiagnoseController *controller = context;
    if (after && spec_changed(before, after))
        kube_queue_add(controller->queue, after->name);
}

static void add_priced_items(const DiagnoseController *controller, const KubeObject *object)
{
    const CostModel *model = object ? object->value : NULL;
    if (model && !model->problem.message)
        ARRAY_FOREACH (price, &model->prices)
            kube_queue_add(controller->queue, price->item);
}

static void on_model(void *context, const KubeObject *before, const KubeObject *after)
{
    if (!spec_changed(before, after))
        return;
    add_priced_items(context, before);
    add_priced_items(context, after);
}

DiagnoseController *diagnose_controller_start(Environment *environment)
{
    if (!environment->settings->roles.billing)
        return NULL;
    DiagnoseController *controller = xcalloc(1, sizeof *controller);
    controller->environment = environment;
    controller->writer = kube_status_writer_new(&(KubeStatusWriterOptions){.client = environment->client,
                                                                           .informer = environment->items,
                                                                           .manager = "slark-diagnose",
                                                                           .on_error = log_queue_error});
    controller->queue =
        kube_queue_new(&(KubeQueueOptions){.name = "diagnose", .reconcile = reconcile, .context = controller});
    kube_informer_listen(environment->items, on_item, controller);
    kube_informer_listen(environment->models, on_model, controller);
    AUTO(kube_objects_done) KubeObjects items = kube_informer_list(environment->items);
    ARRAY_FOREACH (item, &items)
        kube_queue_add(controller->queue, (*item)->name);
    return controller;
}

void diagnose_controller_free(DiagnoseController *controller)
{
    if (!controller)
        return;
    kube_queue_free(controller->queue);
    kube_status_writer_free(controller->writer);
    free(controller);
}
