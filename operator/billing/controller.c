#include "billing/controller.h"

#include <malloc.h>

#include "api/conditions.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "billing/attribute/dimensions.h"
#include "billing/attribute/namespaces.h"
#include "billing/hours/correct.h"
#include "billing/hours/enrol.h"
#include "billing/hours/inherit.h"
#include "billing/hours/open.h"
#include "billing/hours/prune.h"
#include "billing/hours/work.h"
#include "billing/price/jump.h"
#include "billing/status/space.h"
#include "billing/status/writers.h"
#include "ledger/enforcements.h"

/* Milliseconds. */
enum {
    TICK = 1000,            /* the wall clock is read this often, since it may jump */
    CORRECTION_QUIET = 750, /* a correction runs once, so it lets the rest of its `kubectl apply` arrive */
    BUSY_PUBLISHING = 500,  /* between statuses while work remains */
    FIRST_PAUSE = 500,      /* after a halt, doubling */
    LONGEST_PAUSE = 30000,
    PRUNING_PAUSE = 50,        /* after each step, so that other writers get their turn */
    OTHERS_PUBLISHING = 60000, /* between statuses that include other operators' hours */
    LEDGER_CHECKS = 60000,     /* between looks at a ledger that is at rest */
};

struct BillingController {
    Environment *environment;
    BillingObserver observer;
    pthread_t thread;
    Waker waker;
    atomic_bool edited; /* a spec has changed since the thread last looked */
    NamespaceLog namespaces;

    /* The rest is the thread's own. */
    Snapshot snapshot;
    Billing billing;
    Work work;
    StatusWriters writers;
    Pruning pruning;
    SpaceLog space;
    Halt halt;
    bool halt_cleared; /* the ledger has opened since; what remains is to see a write succeed */
    bool unplanned;    /* the specs may differ from those of the last plan that succeeded */
    bool unpublished;
    int64_t planned_hour;
    int64_t enforced_until; /* as last saved */
    /* Monotonic; 0 is not set. */
    int64_t correct_at, publish_at, refresh_at, check_at, prune_at, resume_at, pause;
};

static void on_spec(void *context, const KubeObject *before, const KubeObject *after)
{
    BillingController *controller = context;
    if (!spec_changed(before, after))
        return;
    controller->edited = true;
    waker_wake(&controller->waker);
}

static void on_model(void *context, const KubeObject *before, const KubeObject *after)
{
    BillingController *controller = context;
    on_spec(controller, before, after);
    if (!before || !after || before->generation == after->generation)
        return;
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings jumps = price_jumps(before->value, after->value, hour_of(clock_now()) + HOUR, &arena);
    ARRAY_FOREACH (message, &jumps)
        kube_recorder_send(
            controller->environment->recorder, &COST_MODELS, after,
            (KubeEvent){.warning = true, .action = "Price", .reason = REASON_PRICE_JUMP, .note = *message});
}

static void on_namespace(void *context, const KubeObject *before, const KubeObject *after)
{
    BillingController *controller = context;
    if (namespace_log_observe(&controller->namespaces, before, after) || (!before && !after))
        waker_wake(&controller->waker);
}

static int halt_with(BillingController *controller, const char *reason, const char *message)
{
    if (!text_equal(controller->halt.message, message))
        log_error("billing has stopped: %s", message);
    controller->halt.reason = reason;
    text_copy(controller->halt.message, sizeof controller->halt.message, message);
    controller->halt_cleared = false;
    return -1;
}

static int halt_on_ledger(BillingController *controller, const Error *error)
{
    return error->kind == ERROR_CANCELLED ? -1 : halt_with(controller, REASON_LEDGER_UNAVAILABLE, error->message);
}

/* Billing from a cache that is not whole would fix wrong terms or projects. */
static int check_caches(BillingController *controller)
{
    KubeInformer *caches[] = {controller->environment->items, controller->environment->namespaces};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        Error error;
        if (kube_informer_state(caches[i], &error) == KUBE_INFORMER_SYNCED)
            continue;
        error_prefix(&error, "cannot list %s", kube_informer_resource(caches[i])->plural);
        return halt_with(controller, REASON_CANNOT_WATCH, error.message);
    }
    return 0;
}

static int open_ledger(Billing *billing, Error *error)
{
    billing->ledger = ledger_open(billing->settings->ledger, LEDGER_WRITE, error);
    if (!billing->ledger)
        return -1;
    ledger_follow(billing->ledger, billing->settings->cluster_name);
    return ledger_check_storage(billing->ledger, false, error);
}

static void close_ledger(BillingController *controller)
{
    controller->observer.notify(controller->observer.context, false);
    ledger_closep(&controller->billing.ledger);
    status_writers_forget(&controller->writers);
    controller->pruning = (Pruning){0};
}

static void follow_specs(BillingController *controller, bool edited, bool reopened)
{
    Billing *billing = &controller->billing;
    ARRAY_FOREACH (planned, &billing->plan->models)
        hours_open(billing, planned);
    hours_note_omissions(billing);
    if (edited || reopened)
        hours_inherit(billing);
    if (edited)
        ledger_hasten(billing->ledger, billing->settings->cluster_name, billing->now);
}

/* An edit may ask for an annotation that the ledger has not kept so far. */
static int save_namespaces(BillingController *controller, bool edited, bool opening, Error *error)
{
    const Billing *billing = &controller->billing;
    AUTO(array_done) Strings annotations = {0};
    ARRAY_FOREACH (planned, &billing->plan->models)
        if (!planned->model->problem.message)
            dimensions_keys(&planned->model->dimensions, SOURCE_NAMESPACE_ANNOTATION, &annotations);
    KubeInformer *cache = opening || (edited && annotations.count) ? controller->environment->namespaces : NULL;
    return namespace_log_save(&controller->namespaces, billing->ledger, cache, &annotations, error);
}

/* Brings the ledger up to the specs and the clock. */
static int plan(BillingController *controller)
{
    const bool edited = controller->unplanned;
    Billing *billing = &controller->billing;
    KubeInformer *namespaces = controller->environment->namespaces;
    Error error;
    snapshot_take(&controller->snapshot, controller->environment);
    if (check_caches(controller) < 0)
        return -1;
    AUTO(kube_object_releasep) const KubeObject *system = kube_informer_get(namespaces, NULL, "kube-system");
    if (!system)
        return halt_with(controller, REASON_CANNOT_WATCH, "there is no namespace kube-system to tell this cluster by");
    bool opening = !billing->ledger;
    if (opening && open_ledger(billing, &error) < 0)
        return halt_on_ledger(controller, &error);

    ledger_begin(billing->ledger, LEDGER_WRITE);
    Halt halt = biller_enrol(billing, &controller->snapshot.models, system->uid);
    if (halt.reason) /* It may be someone else's ledger, so no commit is counted in it. It is closed next. */
        ledger_follow(billing->ledger, NULL);
    else
        follow_specs(controller, edited, opening);
    if (ledger_end(billing->ledger, &error) < 0)
        return halt_on_ledger(controller, &error);
    if (halt.reason)
        return halt_with(controller, halt.reason, halt.message);
    if (save_namespaces(controller, edited, opening, &error) < 0)
        return halt_on_ledger(controller, &error);

    controller->unplanned = false;
    controller->planned_hour = hour_of(billing->now);
    controller->correct_at = clock_monotonic() + CORRECTION_QUIET;
    controller->halt_cleared = controller->unpublished = true;
    work_disturb(&controller->work, edited, opening);
    work_refresh(&controller->work);
    return 0;
}

static int correct(BillingController *controller, Error *error)
{
    const Billing *billing = &controller->billing;
    bool any = false;
    ARRAY_FOREACH (planned, &billing->plan->models)
        any |= planned->metered.count && planned->model->corrections.count;
    if (any && clock_monotonic() < controller->correct_at)
        return 0;
    controller->correct_at = 0;
    if (!any)
        return 0;
    ledger_begin(billing->ledger, LEDGER_WRITE);
    ARRAY_FOREACH (planned, &billing->plan->models)
        corrections_start(billing, planned);
    controller->unpublished = true;
    work_refresh(&controller->work);
    return ledger_end(billing->ledger, error);
}

static bool shows_other_billers(const Plan *plan)
{
    ARRAY_FOREACH (planned, &plan->models)
        if (planned->held_clusters.count > planned->metered.count)
            return true;
    return false;
}

static int64_t at_most_retry_interval(const BillingController *controller, int64_t milliseconds)
{
    int64_t interval = controller->billing.settings->timing.retry_interval * 1000;
    return interval < milliseconds ? interval : milliseconds;
}

static int publish(BillingController *controller, Error *error)
{
    const Billing *billing = &controller->billing;
    int64_t began = clock_monotonic();
    bool idle = schedule_idle(&controller->work.schedule);
    controller->unpublished |= atomic_exchange(&controller->environment->month_closed, false);
    controller->unpublished |= controller->refresh_at && began >= controller->refresh_at;
    if (controller->halt.reason || !controller->unpublished || (!idle && began < controller->publish_at))
        return 0;
    if (status_writers_publish(&controller->writers, &controller->snapshot, billing, error) < 0)
        return -1;

    controller->observer.notify(controller->observer.context, true);

    /* However large the ledger, statuses take no more than a tenth of the time. */
    int64_t ended = clock_monotonic();
    controller->unpublished = false;
    controller->pause = 0;
    controller->publish_at = ended + BUSY_PUBLISHING + 10 * (ended - began);
    controller->refresh_at =
        shows_other_billers(billing->plan) ? ended + at_most_retry_interval(controller, OTHERS_PUBLISHING) : 0;
    space_gauges_set(&controller->space, billing->ledger, billing->now);
    if (idle) {
        controller->pruning.sweeping = billing->settings->keep_lines > 0;
        ledger_rest(billing->ledger);
        malloc_trim(0);
    }
    return 0;
}

/* An empty transaction, so that a ledger which has gone back is noticed before the next hour. */
static int check_ledger(BillingController *controller, Error *error)
{
    if (clock_monotonic() < controller->check_at)
        return 0;
    controller->check_at = clock_monotonic() + at_most_retry_interval(controller, LEDGER_CHECKS);
    malloc_trim(0); /* what Bills, invoices and reports have freed since the last status */
    ledger_begin(controller->billing.ledger, LEDGER_READ);
    return ledger_end(controller->billing.ledger, error);
}

/* The rules may be mended before an hour is measured, and what they recorded would then pass for sound. */
static int save_enforcement(BillingController *controller, Error *error)
{
    const Billing *billing = &controller->billing;
    int64_t seen = controller->environment->rules_enforced_at, until = hour_of(seen) + HOUR;
    if (!seen || until <= controller->enforced_until)
        return 0;
    ledger_begin(billing->ledger, LEDGER_WRITE);
    ledger_save_enforcement(billing->ledger, billing->settings->cluster_name, until);
    if (ledger_end(billing->ledger, error) < 0)
        return -1;
    controller->enforced_until = until;
    return 0;
}

/* Only while nothing else is to be done, so that a correction comes first. */
static int prune(BillingController *controller, Error *error)
{
    KubeInformer *budgets = controller->environment->budgets;
    const KubeInformerState known = kube_informer_state(budgets, NULL);
    if (!controller->pruning.sweeping || controller->correct_at || !schedule_idle(&controller->work.schedule) ||
        (known != KUBE_INFORMER_SYNCED && known != KUBE_INFORMER_ABSENT))
        return 0;
    if (pruning_step(&controller->pruning, &controller->billing, budgets, error) < 0)
        return -1;
    controller->prune_at = clock_monotonic() + PRUNING_PAUSE;
    if (!controller->pruning.sweeping)
        space_gauges_set(&controller->space, controller->billing.ledger, controller->billing.now);
    return 0;
}

static int work(BillingController *controller, Error *error)
{
    const Billing *billing = &controller->billing;
    size_t settled = 0;
    if (check_ledger(controller, error) < 0 || save_enforcement(controller, error) < 0 ||
        (controller->correct_at && correct(controller, error) < 0) ||
        save_namespaces(controller, false, false, error) < 0 ||
        work_collect(&controller->work, billing, &settled, error) < 0 ||
        work_dispatch(&controller->work, billing, error) < 0)
        return -1;
    controller->unpublished |= settled > 0;

    /* A full disk opens well enough, so that halt ends only when an hour has been written or none needs to be. */
    bool proven = settled || schedule_idle(&controller->work.schedule) ||
                  !text_equal(controller->halt.reason, REASON_LEDGER_UNAVAILABLE);
    if (controller->halt.reason && controller->halt_cleared && proven) {
        log_info("billing goes on");
        controller->halt = (Halt){0};
    }
    return publish(controller, error) < 0 ? -1 : prune(controller, error);
}

static int step(BillingController *controller)
{
    Billing *billing = &controller->billing;
    Error error;
    if (billing->ledger && ledger_replaced(billing->ledger)) {
        log_warning("the ledger has gone or been replaced; opening it again");
        close_ledger(controller);
    }
    if ((controller->unplanned || !billing->ledger || hour_of(billing->now) != controller->planned_hour) &&
        plan(controller) < 0)
        return -1;
    return work(controller, &error) < 0 ? halt_on_ledger(controller, &error) : 0;
}

/* The ledger stays closed during a pause, so that it can be restored. */
static void pause_billing(BillingController *controller)
{
    int64_t longest = at_most_retry_interval(controller, LONGEST_PAUSE);
    controller->pause = controller->pause ? controller->pause * 2 : FIRST_PAUSE;
    controller->pause = controller->pause < longest ? controller->pause : longest;
    controller->resume_at = clock_monotonic() + controller->pause;
    close_ledger(controller);
    if (!controller->halt.reason)
        return;
    /* Afresh, because the figures that the objects show are kept, and the plan's snapshot may be an hour old. */
    snapshot_take(&controller->snapshot, controller->environment);
    status_writers_halt(&controller->writers, &controller->snapshot, &controller->halt, controller->billing.now);
}

static bool is_starting(const Environment *environment)
{
    return kube_informer_state(environment->models, NULL) != KUBE_INFORMER_SYNCED ||
           kube_informer_state(environment->items, NULL) == KUBE_INFORMER_STARTING ||
           kube_informer_state(environment->namespaces, NULL) == KUBE_INFORMER_STARTING;
}

/* Wakes on the second, which is when hours begin and tries fall due. */
static int64_t time_to_sleep(const BillingController *controller)
{
    int64_t sleep = TICK - clock_now_microseconds() / 1000 % TICK, now = clock_monotonic();
    const int64_t deadlines[] = {controller->correct_at, controller->unpublished ? controller->publish_at : 0,
                                 controller->prune_at, controller->resume_at};
    for (size_t i = 0; i < COUNT_OF(deadlines); i++)
        if (deadlines[i] > now && deadlines[i] - now < sleep)
            sleep = deadlines[i] - now;
    return sleep;
}

static void *run(void *argument)
{
    BillingController *controller = argument;
    for (; !stop_requested(); waker_wait(&controller->waker, time_to_sleep(controller))) {
        if (is_starting(controller->environment))
            continue;
        bool edited = atomic_exchange(&controller->edited, false);
        controller->unplanned |= edited;
        controller->billing.now = clock_now();
        if ((edited || clock_monotonic() >= controller->resume_at) && step(controller) < 0)
            pause_billing(controller);
    }
    return NULL;
}

BillingController *billing_controller_start(Environment *environment, BillingObserver observer)
{
    const Settings *settings = environment->settings;
    BillingController *controller = xcalloc(1, sizeof *controller);
    *controller = (BillingController){
        .environment = environment,
        .observer = observer,
        .waker = waker_new(),
        .namespaces = {.settings = settings, .mutex = PTHREAD_MUTEX_INITIALIZER},
        .billing = {.plan = &controller->snapshot.plan, .settings = settings},
        .work = {.client = environment->client,
                 .waker = &controller->waker,
                 .listings.mutex = PTHREAD_MUTEX_INITIALIZER},
        .writers = status_writers_new(environment),
        .unplanned = true,
    };
    kube_informer_listen(environment->items, on_spec, controller);
    kube_informer_listen(environment->models, on_model, controller);
    kube_informer_listen(environment->namespaces, on_namespace, controller);
    controller->thread = thread_start("billing", run, controller);
    return controller;
}

void billing_controller_free(BillingController *controller)
{
    if (!controller)
        return;
    waker_wake(&controller->waker);
    pthread_join(controller->thread, NULL);
    work_done(&controller->work);
    status_writers_done(&controller->writers);
    billing_done(&controller->billing);
    snapshot_done(&controller->snapshot);
    namespace_log_done(&controller->namespaces);
    waker_done(&controller->waker);
    free(controller);
}
