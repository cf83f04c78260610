#include "billing/controller.h"

#include <malloc.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "billing/attribute/projects.h"
#include "billing/hours/correct.h"
#include "billing/hours/open.h"
#include "billing/hours/work.h"
#include "billing/status/writers.h"

/* Milliseconds. */
enum {
    TICK = 1000,            /* the wall clock is read this often, since it may jump */
    CORRECTION_QUIET = 750, /* a correction runs once, so it lets the rest of its `kubectl apply` arrive */
    BUSY_PUBLISHING = 500,  /* between statuses while work remains */
    FIRST_PAUSE = 500,      /* after a halt, doubling */
    LONGEST_PAUSE = 30000,
    OTHERS_PUBLISHING = 60000, /* between statuses that include other operators' hours */
};

struct BillingController {
    Environment *environment;
    BillingObserver observer;
    pthread_t thread;
    Waker waker;
    atomic_bool edited; /* a spec has changed since the last plan */
    Projects projects;

    /* The rest is the thread's own. */
    Snapshot snapshot;
    Books books;
    Work work;
    Showing showing;
    Halt halt;
    bool halt_cleared; /* the ledger has opened since; what remains is to see a write succeed */
    bool unpublished;
    int64_t planned_hour;
    int64_t correct_at, publish_at, refresh_at, resume_at, pause; /* monotonic; 0 is not set */
};

static void on_spec(void *context, const KubeObject *before, const KubeObject *after)
{
    BillingController *billing = context;
    if (!spec_changed(before, after))
        return;
    billing->edited = true;
    waker_wake(&billing->waker);
}

static void on_namespace(void *context, const KubeObject *before, const KubeObject *after)
{
    BillingController *billing = context;
    if (projects_observe(&billing->projects, before, after) || (!before && !after))
        waker_wake(&billing->waker);
}

static int halt_with(BillingController *billing, const char *reason, const char *message)
{
    if (!text_equal(billing->halt.message, message))
        log_error("billing has stopped: %s", message);
    billing->halt.reason = reason;
    text_copy(billing->halt.message, sizeof billing->halt.message, message);
    billing->halt_cleared = false;
    return -1;
}

static int halt_on_ledger(BillingController *billing, const Error *error)
{
    return error->kind == ERROR_CANCELLED ? -1 : halt_with(billing, "LedgerUnavailable", error->message);
}

/* Billing from a cache that is not whole would fix wrong terms or projects. */
static int check_caches(BillingController *billing)
{
    KubeInformer *caches[] = {billing->environment->items, billing->environment->namespaces};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        Error error;
        if (kube_informer_state(caches[i], &error) == KUBE_INFORMER_SYNCED)
            continue;
        error_prefix(&error, "cannot list %s", kube_informer_resource(caches[i])->plural);
        return halt_with(billing, "CannotWatch", error.message);
    }
    return 0;
}

static int open_ledger(Books *books, Error *error)
{
    books->ledger = ledger_open(books->settings->ledger, LEDGER_WRITE, error);
    return books->ledger ? ledger_check_storage(books->ledger, false, error) : -1;
}

static void close_ledger(BillingController *billing)
{
    billing->observer.notify(billing->observer.context, false);
    ledger_closep(&billing->books.ledger);
}

/* Brings the ledger up to the specs and the clock. */
static int plan(BillingController *billing, bool edited)
{
    Books *books = &billing->books;
    KubeInformer *namespaces = billing->environment->namespaces;
    Error error;
    snapshot_take(&billing->snapshot, billing->environment);
    if (check_caches(billing) < 0)
        return -1;
    AUTO(kube_object_releasep) const KubeObject *system = kube_informer_get(namespaces, NULL, "kube-system");
    if (!system)
        return halt_with(billing, "CannotWatch", "there is no namespace kube-system to tell this cluster by");
    bool opening = !books->ledger;
    if (opening && open_ledger(books, &error) < 0)
        return halt_on_ledger(billing, &error);

    ledger_begin(books->ledger, LEDGER_WRITE);
    Halt halt = guard_check(books, &billing->snapshot.models, system->uid);
    books_read_aliases(books);
    ARRAY_FOREACH (planned, &books->plan->models)
        if (!halt.reason)
            hours_open(books, planned);
    if (!halt.reason && (edited || !billing->planned_hour))
        ledger_hasten(books->ledger, books->settings->cluster_name, books->now);
    if (ledger_end(books->ledger, &error) < 0)
        return halt_on_ledger(billing, &error);
    if (halt.reason)
        return halt_with(billing, halt.reason, halt.message);
    if (projects_save(&billing->projects, books->ledger, namespaces, opening, &error) < 0)
        return halt_on_ledger(billing, &error);

    billing->planned_hour = hour_of(books->now);
    billing->correct_at = clock_monotonic() + CORRECTION_QUIET;
    billing->halt_cleared = billing->unpublished = true;
    work_disturb(&billing->work, edited, opening);
    work_refresh(&billing->work);
    return 0;
}

static int correct(BillingController *billing, Error *error)
{
    const Books *books = &billing->books;
    bool any = false;
    ARRAY_FOREACH (planned, &books->plan->models)
        any |= planned->metered.count && planned->model->corrections.count;
    if (any && clock_monotonic() < billing->correct_at)
        return 0;
    billing->correct_at = 0;
    if (!any)
        return 0;
    ledger_begin(books->ledger, LEDGER_WRITE);
    ARRAY_FOREACH (planned, &books->plan->models)
        corrections_start(books, planned);
    billing->unpublished = true;
    work_refresh(&billing->work);
    return ledger_end(books->ledger, error);
}

static bool shows_other_meters(const Plan *plan)
{
    ARRAY_FOREACH (planned, &plan->models)
        if (planned->held_clusters.count > planned->metered.count)
            return true;
    return false;
}

static int publish(BillingController *billing, Error *error)
{
    const Books *books = &billing->books;
    int64_t began = clock_monotonic();
    bool idle = agenda_idle(&billing->work.agenda);
    billing->unpublished |= billing->refresh_at && began >= billing->refresh_at;
    if (billing->halt.reason || !billing->unpublished || (!idle && began < billing->publish_at))
        return 0;
    if (showing_update(&billing->showing, &billing->snapshot, books, error) < 0)
        return -1;

    billing->observer.notify(billing->observer.context, true);

    /* However large the ledger, statuses take no more than a tenth of the time. */
    int64_t ended = clock_monotonic(), interval = books->settings->timing.retry_interval * 1000;
    billing->unpublished = false;
    billing->pause = 0;
    billing->publish_at = ended + BUSY_PUBLISHING + 10 * (ended - began);
    billing->refresh_at =
        shows_other_meters(books->plan) ? ended + (interval < OTHERS_PUBLISHING ? interval : OTHERS_PUBLISHING) : 0;
    if (idle) {
        ledger_rest(books->ledger);
        malloc_trim(0);
    }
    return 0;
}

static int work(BillingController *billing, Error *error)
{
    const Books *books = &billing->books;
    size_t settled = 0;
    if ((billing->correct_at && correct(billing, error) < 0) ||
        projects_save(&billing->projects, books->ledger, billing->environment->namespaces, false, error) < 0 ||
        work_collect(&billing->work, books, &billing->projects.known, &settled, error) < 0 ||
        work_dispatch(&billing->work, books, error) < 0)
        return -1;
    billing->unpublished |= settled > 0;

    /* A full disk opens well enough, so that halt ends only when an hour has been written or none needs to be. */
    bool proven =
        settled || agenda_idle(&billing->work.agenda) || !text_equal(billing->halt.reason, "LedgerUnavailable");
    if (billing->halt.reason && billing->halt_cleared && proven) {
        log_info("billing goes on");
        billing->halt = (Halt){0};
    }
    return publish(billing, error);
}

static int step(BillingController *billing, bool edited)
{
    Books *books = &billing->books;
    Error error;
    if (books->ledger && ledger_replaced(books->ledger)) {
        log_warning("the ledger has gone or been replaced; opening it again");
        close_ledger(billing);
    }
    if ((edited || !books->ledger || hour_of(books->now) != billing->planned_hour) && plan(billing, edited) < 0)
        return -1;
    return work(billing, &error) < 0 ? halt_on_ledger(billing, &error) : 0;
}

/* The ledger stays closed during a pause, so that it can be restored. */
static void pause_billing(BillingController *billing)
{
    int64_t interval = billing->books.settings->timing.retry_interval * 1000;
    int64_t longest = interval < LONGEST_PAUSE ? interval : LONGEST_PAUSE;
    billing->pause = billing->pause ? billing->pause * 2 : FIRST_PAUSE;
    billing->pause = billing->pause < longest ? billing->pause : longest;
    billing->resume_at = clock_monotonic() + billing->pause;
    close_ledger(billing);
    if (!billing->halt.reason)
        return;
    /* Afresh, because the figures that the objects show are kept, and the plan's snapshot may be an hour old. */
    snapshot_take(&billing->snapshot, billing->environment);
    showing_halt(&billing->showing, &billing->snapshot, &billing->halt, billing->books.now);
}

static bool is_starting(const Environment *environment)
{
    return kube_informer_state(environment->models, NULL) != KUBE_INFORMER_SYNCED ||
           kube_informer_state(environment->items, NULL) == KUBE_INFORMER_STARTING ||
           kube_informer_state(environment->namespaces, NULL) == KUBE_INFORMER_STARTING;
}

/* Wakes on the second, which is when hours begin and tries fall due. */
static int64_t time_to_sleep(const BillingController *billing)
{
    int64_t sleep = TICK - clock_now_microseconds() / 1000 % TICK, now = clock_monotonic();
    const int64_t deadlines[] = {billing->correct_at, billing->unpublished ? billing->publish_at : 0,
                                 billing->resume_at};
    for (size_t i = 0; i < COUNT_OF(deadlines); i++)
        if (deadlines[i] > now && deadlines[i] - now < sleep)
            sleep = deadlines[i] - now;
    return sleep;
}

static void *run(void *argument)
{
    BillingController *billing = argument;
    for (; !stop_requested(); waker_wait(&billing->waker, time_to_sleep(billing))) {
        if (is_starting(billing->environment))
            continue;
        bool edited = atomic_exchange(&billing->edited, false);
        billing->books.now = clock_now();
        if ((edited || clock_monotonic() >= billing->resume_at) && step(billing, edited) < 0)
            pause_billing(billing);
    }
    return NULL;
}

BillingController *billing_controller_start(Environment *environment, BillingObserver observer)
{
    const Settings *settings = environment->settings;
    BillingController *billing = xcalloc(1, sizeof *billing);
    *billing = (BillingController){
        .environment = environment,
        .observer = observer,
        .waker = waker_new(),
        .projects = {.label = settings->project_label,
                     .meter = settings->cluster_name,
                     .mutex = PTHREAD_MUTEX_INITIALIZER},
        .books = {.plan = &billing->snapshot.plan, .settings = settings},
        .work = {.client = environment->client, .waker = &billing->waker},
        .showing = showing_new(environment),
    };
    kube_informer_listen(environment->items, on_spec, billing);
    kube_informer_listen(environment->models, on_spec, billing);
    kube_informer_listen(environment->namespaces, on_namespace, billing);
    billing->thread = thread_start("billing", run, billing);
    return billing;
}

void billing_controller_free(BillingController *billing)
{
    if (!billing)
        return;
    waker_wake(&billing->waker);
    pthread_join(billing->thread, NULL);
    work_done(&billing->work);
    showing_done(&billing->showing);
    books_done(&billing->books);
    snapshot_done(&billing->snapshot);
    projects_done(&billing->projects);
    waker_done(&billing->waker);
    free(billing);
}
