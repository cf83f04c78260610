#include "finance/invoice/controller.h"

#include "api/conditions.h"
#include "api/field.h"
#include "base/clock.h"
#include "base/metrics.h"
#include "base/text.h"
#include "base/thread.h"
#include "billing/hours/enrol.h"
#include "billing/plan/snapshot.h"
#include "finance/invoice/reckon.h"
#include "finance/invoice/show.h"
#include "finance/invoice/status.h"
#include "kube/queue.h"
#include "kube/status.h"

static const KubeResource CONTRACTS = {API_VERSION, "Contract", "contracts"};

static Metric HELD = {"closing_held", METRIC_GAUGE, "1 if a CostModel's first open month cannot close.",
                      .labels = {"model", "reason"}};

/* The queue's keys. */
static const char RECKON[] = "reckon", SHOW[] = "show";

/* Milliseconds. */
enum {
    GATHER = 500, /* a burst of changes shares one pass */
    QUIET = 2000, /* a month closes once, so it lets the rest of a `kubectl apply` arrive */
};

struct InvoicesController {
    Environment *environment;
    KubeInformer *contracts;
    KubeQueue *queue;
    atomic_bool sound, reopened;
    _Atomic int64_t edited_at; /* monotonic */

    /* The rest is the queue's own. */
    bool showing;                                     /* the Invoices' cache has been started */
    KubeStatusWriter *model_writer, *contract_writer; /* started on first use */
    Map reckoners;                                    /* by model */
    Showcase showcase;
    Error unshown; /* why Invoices cannot be written */
};

typedef struct {
    InvoicesController *controller;
    Snapshot snapshot;
    KubeObjects contracts;
    Ledger *ledger;
    Desk desk;
    int64_t now;
    Arena arena;
    Obstacle blind, stale; /* these two and the next are as in Reckoning */
    bool settled;
    Map claimed;   /* the Contracts that some model has taken up */
    Map invoicing; /* each model that does: its Wanted, or NULL to leave its drafts alone */
    int64_t again; /* milliseconds until the next pass, or 0 */
    Error failure; /* one model's, which holds up no other */
} Pass;

/* A model's drafts that are still wanted. */
typedef struct {
    YearMonth from;
    char series[RESOURCE_NAME_LIMIT + 1];
} Wanted;

static void pass_done(Pass *pass)
{
    map_done(&pass->claimed);
    map_done_values(&pass->invoicing);
    desk_done(&pass->desk);
    ledger_closep(&pass->ledger);
    kube_objects_done(&pass->contracts);
    snapshot_done(&pass->snapshot);
    arena_done(&pass->arena);
}

static void look_again(Pass *pass, int64_t milliseconds)
{
    pass->again = pass->again && pass->again < milliseconds ? pass->again : milliseconds;
}

static void submit(InvoicesController *controller, KubeStatusWriter **writer, KubeInformer *informer,
                   const KubeObject *object, cJSON *status)
{
    if (!*writer)
        *writer = kube_status_writer_new(
            &(KubeStatusWriterOptions){controller->environment->client, informer, "slark-invoices", log_queue_error});
    kube_status_writer_submit(*writer, object, status);
}

/* Without a reason, it withdraws the conditions. */
static void tell_model(Pass *pass, const KubeObject *model, bool held, const char *reason, const char *message)
{
    InvoicesController *controller = pass->controller;
    if (reason)
        metric_set(&HELD, LABELS(model->name, reason), held);
    if (!reason && !controller->model_writer && !kube_condition_find(model, CONDITION_INVOICING))
        return;
    cJSON *status = cJSON_CreateObject();
    if (reason)
        kube_condition_set(status, model,
                           (KubeCondition){CONDITION_INVOICING, held ? "False" : "True", reason, message}, pass->now);
    if (reason && controller->unshown.kind)
        kube_condition_set(
            status, model,
            (KubeCondition){CONDITION_INVOICES_WRITTEN, "False", REASON_WRITE_FAILED, controller->unshown.message},
            pass->now);
    submit(controller, &controller->model_writer, controller->environment->models, model, status);
}

/* Takes `status`. */
static void tell_contract(Pass *pass, const KubeObject *contract, cJSON *status, const char *reason,
                          const char *message)
{
    InvoicesController *controller = pass->controller;
    const char *holds = text_equal(reason, REASON_ACCEPTED) ? "True" : "False";
    json_set_integer(status, "observedGeneration", contract->generation);
    kube_condition_set(status, contract, (KubeCondition){CONDITION_READY, holds, reason, message}, pass->now);
    submit(controller, &controller->contract_writer, controller->contracts, contract, status);
}

static void tell_findings(Pass *pass, const Outcome *outcome)
{
    ARRAY_FOREACH (finding, &outcome->findings) {
        const Contract *contract = finding->contract;
        const KubeObject *object = kube_objects_find(&pass->contracts, NULL, contract->name);
        AUTO(arena_done) Arena arena = {0};
        map_entry(&pass->claimed, contract->name);
        if (outcome->closed)
            continue;
        if (finding->problem.message || !outcome->drafted)
            tell_contract(pass, object, cJSON_CreateObject(), finding->reason,
                          text_or(finding->problem.message, "it is valid"));
        else
            tell_contract(pass, object, contract_status(contract, &outcome->drafts, outcome->series.first_open - 1),
                          finding->reason, contract_remark(contract, &outcome->in_use, &arena));
    }
}

static void tell_outcome(Pass *pass, const KubeObject *model, const Outcome *outcome)
{
    const Closing *closing = &outcome->closing;
    const int64_t retry = pass->controller->environment->settings->timing.retry_interval;
    if (outcome->series.elsewhere) {
        if (text_equal(json_string(kube_condition_find(model, CONDITION_INVOICING), "reason"), REASON_NO_ISSUER))
            tell_model(pass, model, false, NULL, NULL);
        return;
    }
    tell_findings(pass, outcome);
    if (closing->closes) {
        look_again(pass, outcome->closed ? 1 : GATHER);
        return;
    }
    tell_model(pass, model, closing->held, closing->reason, closing->message);
    /* Billing wakes it every hour, but not for what another operator does, nor when the clock jumps. */
    if (closing->held || (closing->due && closing->due - pass->now <= HOUR))
        look_again(pass, 1000 * (retry < MINUTE ? retry : MINUTE));
}

/* In this order, so that nothing which the list lacks can pass for known and settled. */
static void list_contracts(Pass *pass)
{
    const InvoicesController *controller = pass->controller;
    Error error;
    bool synced = kube_informer_state(controller->contracts, &error) == KUBE_INFORMER_SYNCED;
    if (!synced || error.kind)
        *(synced ? &pass->stale : &pass->blind) = (Obstacle){
            REASON_CANNOT_WATCH,
            arena_printf(&pass->arena, "the Contract CRD must be installed and readable: %s", error.message)};
    pass->contracts = kube_informer_list(controller->contracts);
    pass->settled = clock_monotonic() - controller->edited_at >= QUIET;
}

static void reckon_model(Pass *pass, const KubeObject *object, const ModelPlan *planned)
{
    InvoicesController *controller = pass->controller;
    Reckoner *reckoner = map_value(&controller->reckoners, object->name, sizeof *reckoner);
    AUTO(array_done) CostModels models = cost_models_of(&pass->snapshot.models);
    AUTO(array_done) BillingItems items = billing_items_of(&pass->snapshot.items);
    AUTO(outcome_done) Outcome outcome = {0};
    const Reckoning reckoning = {object,
                                 planned,
                                 &models,
                                 &items,
                                 &pass->contracts,
                                 pass->blind,
                                 pass->stale,
                                 .settled = pass->settled,
                                 .ledger = pass->ledger,
                                 .desk = &pass->desk,
                                 .now = pass->now};
    const YearMonth known_closed = reckoner->closed.through;
    Error error;
    if (reckon(reckoner, &reckoning, &outcome, &error) < 0) {
        reckoner_done(reckoner);
        pass->failure = error;
        if (error.kind != ERROR_CANCELLED)
            tell_model(pass, object, true, error.kind == ERROR_TOO_LARGE ? REASON_TOO_LARGE : REASON_LEDGER_UNAVAILABLE,
                       error.message);
        return;
    }
    /* Whoever closed it: a mark from before would keep its invoices from being shown. */
    if (outcome.closed || reckoner->closed.through != known_closed)
        controller->environment->month_closed = true;
    if (outcome.drafted) {
        Wanted *wanted = map_value(&pass->invoicing, object->name, sizeof *wanted);
        wanted->from = outcome.series.first_open;
        text_copy(wanted->series, sizeof wanted->series, outcome.series.name);
    }
    tell_outcome(pass, object, &outcome);
}

static void reckon_models(Pass *pass)
{
    ARRAY_FOREACH (object, &pass->snapshot.models) {
        const ModelPlan *planned = plan_model(&pass->snapshot.plan, (*object)->name);
        if (!planned)
            continue;
        const CostModel *model = planned->model;
        const char *problem = model->problem.message ? model->problem.message : model->invoicing.problem.message;
        if (!json_get((*object)->json, "spec.invoicing")) {
            tell_model(pass, *object, false, NULL, NULL);
            continue;
        }
        map_entry(&pass->invoicing, model->name);
        if (problem)
            tell_model(pass, *object, true, REASON_INVALID_SPEC, problem);
        else
            reckon_model(pass, *object, planned);
    }
}

static void tell_orphans(Pass *pass)
{
    ARRAY_FOREACH (contract, &pass->contracts) {
        const char *model = json_string((*contract)->json, "spec.model");
        if (map_has(&pass->claimed, (*contract)->name) || map_has(&pass->invoicing, model))
            continue;
        AUTO(buffer_done) Buffer problem = {0};
        buffer_printf(&problem,
                      plan_model(&pass->snapshot.plan, model) ? "spec.model: CostModel %s has no spec.invoicing"
                                                              : "spec.model: there is no CostModel %s",
                      model);
        tell_contract(pass, *contract, cJSON_CreateObject(), REASON_NOT_INVOICED, problem.data);
    }
}

static void forget_models(InvoicesController *controller, const Map *kept)
{
    for (MapEntry *entry = map_first(&controller->reckoners), *next; entry; entry = next) {
        next = map_next(entry);
        if (map_has(kept, entry->key))
            continue;
        reckoner_done(entry->value);
        free(map_remove(&controller->reckoners, entry->key));
    }
}

static bool is_wanted(const Pass *pass, const Period *period)
{
    const Wanted *wanted = map_get(&pass->invoicing, period->model);
    if (period->closed || !text_equal(period->biller, pass->snapshot.plan.cluster_name))
        return true;
    return wanted ? period->month >= wanted->from && text_equal(period->series, wanted->series)
                  : map_has(&pass->invoicing, period->model);
}

static int drop_unwanted_drafts(Pass *pass, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    ledger_begin(pass->ledger, LEDGER_READ);
    AUTO(array_done) Periods periods = ledger_periods(pass->ledger, &arena);
    if (ledger_end(pass->ledger, error) < 0)
        return -1;
    /* Whoever has no invoices needs no watch on them. */
    pass->controller->showing |= periods.count || map_count(&pass->invoicing);
    if (pass->controller->showing)
        kube_informer_start(pass->controller->showcase.cache);
    ARRAY_FOREACH (period, &periods)
        if (!is_wanted(pass, period) && desk_drop(&pass->desk, period, error) < 0)
            return -1;
    return 0;
}

static int64_t reckon_all(Pass *pass, Error *error)
{
    InvoicesController *controller = pass->controller;
    if (atomic_exchange(&controller->reopened, false))
        forget_models(controller, &(Map){0});
    list_contracts(pass);
    reckon_models(pass);
    metric_sweep(&HELD);
    tell_orphans(pass);
    forget_models(controller, &pass->invoicing);
    kube_queue_add(controller->queue, SHOW);
    if (drop_unwanted_drafts(pass, error) < 0)
        return -1;
    *error = pass->failure;
    return error->kind ? -1 : pass->again;
}

static int64_t show_all(Pass *pass, Error *error)
{
    InvoicesController *controller = pass->controller;
    if (kube_informer_state(controller->showcase.cache, NULL) == KUBE_INFORMER_STARTING)
        return 0;
    int more = showcase_update(&controller->showcase, pass->ledger, &pass->snapshot.plan, pass->now, error);
    const Error unshown = more < 0 ? *error : (Error){0};
    if (!text_equal(unshown.message, controller->unshown.message))
        kube_queue_add_after(controller->queue, RECKON, GATHER);
    controller->unshown = unshown;
    mirror_await_cache(&controller->showcase.mirror, controller->showcase.cache);
    return more;
}

static int64_t reconcile(void *context, const char *key, Error *error)
{
    InvoicesController *controller = context;
    const Settings *settings = controller->environment->settings;
    if (!controller->sound || kube_informer_state(controller->contracts, NULL) == KUBE_INFORMER_STARTING ||
        (text_equal(key, SHOW) && !controller->showing))
        return 0;
    AUTO(pass_done) Pass pass = {controller, .now = clock_now()};
    snapshot_take(&pass.snapshot, controller->environment);
    pass.desk = (Desk){settings->ledger, .plan = &pass.snapshot.plan};
    if (!(pass.ledger = ledger_open(settings->ledger, LEDGER_READ, error)))
        return -1;
    ledger_follow(pass.ledger, settings->cluster_name);

    int behind = ledger_is_behind(pass.ledger, &pass.snapshot.plan, error);
    if (behind)
        return behind < 0 ? -1 : 0;
    return text_equal(key, RECKON) ? reckon_all(&pass, error) : show_all(&pass, error);
}

static void on_spec(void *context, const KubeObject *before, const KubeObject *after)
{
    InvoicesController *controller = context;
    if (!spec_changed(before, after))
        return;
    controller->edited_at = clock_monotonic();
    kube_queue_add_after(controller->queue, RECKON, GATHER);
}

/* Closing waits for what the status says, and showing for its mark. */
static void on_model(void *context, const KubeObject *before, const KubeObject *after)
{
    InvoicesController *controller = context;
    on_spec(controller, before, after);
    if (after && json_get(after->json, "spec.invoicing"))
        kube_queue_add_after(controller->queue, RECKON, GATHER);
}

static void on_invoice(void *context, const KubeObject *before, const KubeObject *after)
{
    kube_queue_add_after(((InvoicesController *)context)->queue, before || after ? SHOW : RECKON, GATHER);
}

void invoices_controller_observe(InvoicesController *controller, bool sound)
{
    controller->sound = sound;
    if (!sound)
        controller->reopened = true;
    kube_queue_add_after(controller->queue, RECKON, GATHER);
}

InvoicesController *invoices_controller_start(Environment *environment)
{
    InvoicesController *controller = xcalloc(1, sizeof *controller);
    controller->environment = environment;
    controller->edited_at = clock_monotonic();
    controller->contracts =
        kube_informer_new(environment->client, &(KubeInformerOptions){.selection.collection.resource = &CONTRACTS,
                                                                      .on_error = log_watch_error});
    Showcase *showcase = &controller->showcase;
    showcase->mirror = (Mirror){environment->client, &INVOICES, .manager = "slark-invoices"};
    showcase->cache = mirror_informer_new(&showcase->mirror);
    controller->queue = kube_queue_new(&(KubeQueueOptions){"invoices", reconcile, log_queue_error, controller});
    kube_informer_listen(controller->contracts, on_spec, controller);
    kube_informer_listen(environment->items, on_spec, controller);
    kube_informer_listen(environment->models, on_model, controller);
    kube_informer_listen(showcase->cache, on_invoice, controller);
    kube_informer_start(controller->contracts);
    return controller;
}

void invoices_controller_free(InvoicesController *controller)
{
    if (!controller)
        return;
    kube_informer_join(controller->contracts);
    kube_informer_join(controller->showcase.cache);
    kube_queue_free(controller->queue);
    kube_status_writer_free(controller->model_writer);
    kube_status_writer_free(controller->contract_writer);
    kube_informer_free(controller->contracts);
    kube_informer_free(controller->showcase.cache);
    showcase_done(&controller->showcase);
    forget_models(controller, &(Map){0});
    free(controller);
}
