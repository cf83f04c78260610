#include "finance/bill/controller.h"

#include <string.h>

#include "api/conditions.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"
#include "base/zone.h"
#include "billing/attribute/namespaces.h"
#include "billing/hours/enrol.h"
#include "billing/plan/snapshot.h"
#include "billing/status/summary.h"
#include "finance/bill/conclude.h"
#include "finance/bill/read.h"
#include "finance/mirror/mirror.h"
#include "kube/queue.h"
#include "kube/status.h"

static const KubeResource BILLS = {API_VERSION, "Bill", "bills"};

enum {
    GATHER_MILLISECONDS = 500,    /* a burst of changes shares one pass */
    CACHE_LAG_MILLISECONDS = 250, /* after a pass that wrote, so that the next does not write the same again */
};
/* The months that have Bills in any time zone. */
enum { MONTHS_READ = LISTED_MONTHS + 2 };

/* What a month's Bills were last summed up to. While that holds and the objects agree, they are not summed again. */
typedef struct {
    Digest fingerprint;
    Map digests; /* "NAMESPACE/NAME" to Digest, or to NULL for a Bill that is held */
    Map charged; /* as in Month, so that a namespace without charges comes and goes at no cost */
} Memo;

static void memo_done(Memo *memo)
{
    map_done_values(&memo->digests);
    map_done_values(&memo->charged);
}

struct BillsController {
    Environment *environment;
    KubeInformer *bills;
    KubeStatusWriter *conditions;
    KubeQueue *queue;
    atomic_bool sound;
    Mirror mirror;
    Memo memos[MONTHS_READ];
};

typedef struct {
    BillsController *controller;
    Snapshot snapshot;
    Ledger *ledger;
    int64_t now;
    Map residents;
    bool wrote;
    Error failure; /* one Bill's, which holds up no other */
    bool raced;    /* a write met a deletion, which the next pass mends */
} Pass;

static void pass_done(Pass *pass)
{
    ledger_closep(&pass->ledger);
    map_done_values(&pass->residents);
    snapshot_done(&pass->snapshot);
}

static void list_namespaces(Pass *pass)
{
    AUTO(kube_objects_done) KubeObjects namespaces = kube_informer_list(pass->controller->environment->namespaces);
    ARRAY_FOREACH (namespace, &namespaces) {
        const Resident resident = resident_of(*namespace, pass->controller->environment->settings);
        if (!(*namespace)->deleting)
            residents_add(&pass->residents, (*namespace)->name, &resident);
    }
}

static const KubeObject *find_cached(const BillsController *controller, const char *key)
{
    AUTO(freep) char *copy = xstrdup(key);
    char *name = copy;
    const char *namespace = strsep(&name, "/");
    return kube_informer_get(controller->bills, namespace, name);
}

static bool memo_holds(const Pass *pass, const Memo *memo, const Digest *fingerprint)
{
    MAP_FOREACH (charged, &memo->charged) {
        const Resident *resident = map_get(&pass->residents, charged->key);
        if (!residents_equal(charged->value, resident ? resident : &NOBODY))
            return false;
    }
    MAP_FOREACH (entry, &memo->digests) {
        AUTO(kube_object_releasep) const KubeObject *cached = find_cached(pass->controller, entry->key);
        if (entry->value && !mirror_shows(cached, entry->value))
            return false;
    }
    return text_equal(memo->fingerprint.text, fingerprint->text);
}

static bool may_write(const BillsController *controller)
{
    return controller->sound && !stop_requested();
}

static void write_bill(Pass *pass, const cJSON *object, const KubeObject *cached)
{
    Error error;
    pass->wrote = true;
    if (mirror_write(&pass->controller->mirror, object, cached, &error) == 0)
        return;
    if (error.kind == ERROR_NOT_FOUND && cached)
        pass->raced = true;
    else
        pass->failure = error;
}

static void write_month(Pass *pass, const Month *month, Memo *memo)
{
    BillsController *controller = pass->controller;
    MAP_FOREACH (entry, &month->bills) {
        if (map_has(&memo->digests, entry->key))
            continue;
        const Bill *bill = entry->value;
        AUTO(json_freep)
        cJSON *object = mirror_object((KubeRef){&BILLS, bill->namespace, bill->heading->name}, bill->heading->model,
                                      bill->heading->month.text, bill_status(bill));
        AUTO(kube_object_releasep) const KubeObject *cached = find_cached(controller, entry->key);
        Digest *digest = map_entry(&memo->digests, entry->key)->value = xcalloc(1, sizeof *digest);
        *digest = mirror_digest(object);
        if (!mirror_shows(cached, digest) && may_write(controller))
            write_bill(pass, object, cached);
    }
}

static int reconcile_month(Pass *pass, Date first_day, Memo *memo, Error *error)
{
    const Settings *settings = pass->controller->environment->settings;
    AUTO(month_done)
    Month month = {first_day, &pass->snapshot.plan, &pass->residents, settings->namespace, .now = pass->now};
    if (month_read_hours(&month, pass->ledger, error) < 0)
        return -1;
    if (memo_holds(pass, memo, &month.fingerprint))
        return 0;
    AUTO(map_done) Map held = {0};
    if (month_read_charges(&month, pass->ledger, error) < 0 ||
        month_conclude(&month, pass->ledger, settings->ledger, &held, error) < 0)
        return -1;
    memo_done(memo);
    *memo = (Memo){.fingerprint = month.fingerprint, .digests = held, .charged = month.charged};
    held = month.charged = (Map){0};
    write_month(pass, &month, memo);
    return 0;
}

static void delete_strays(Pass *pass)
{
    BillsController *controller = pass->controller;
    AUTO(kube_objects_done) KubeObjects cached = kube_informer_list(controller->bills);
    ARRAY_FOREACH (bill, &cached) {
        AUTO(buffer_done) Buffer key = {0};
        buffer_printf(&key, "%s/%s", (*bill)->namespace, (*bill)->name);
        bool wanted = (*bill)->deleting;
        for (size_t i = 0; i < MONTHS_READ; i++)
            wanted |= map_has(&controller->memos[i].digests, key.data);
        Error error;
        if (!wanted && may_write(controller) && mirror_delete(&controller->mirror, *bill, &error) < 0)
            pass->failure = error;
    }
}

/* Newest first. Deleting comes last, so that a charge that moves is never on no Bill. */
static int reconcile_bills(Pass *pass, Error *error)
{
    BillsController *controller = pass->controller;
    if (kube_informer_state(controller->bills, error) != KUBE_INFORMER_SYNCED)
        return error_wrap(error, "the Bill CRD must be installed and readable");
    list_namespaces(pass);
    if (!(pass->ledger = ledger_open(controller->environment->settings->ledger, LEDGER_READ, error)))
        return -1;
    ledger_follow(pass->ledger, pass->snapshot.plan.cluster_name);
    int behind = ledger_is_behind(pass->ledger, &pass->snapshot.plan, error);
    if (behind)
        return behind < 0 ? -1 : 0;
    Date today = zone_date(NULL, pass->now);
    for (int i = 0; i < MONTHS_READ; i++) {
        Date first_day = zone_date(NULL, date_in_utc((Date){today.year, today.month + 1 - i, 1}));
        if (reconcile_month(pass, first_day, &controller->memos[i], error) < 0)
            return -1;
    }
    delete_strays(pass);
    *error = pass->failure;
    return error->kind ? -1 : 0;
}

static int64_t reconcile(void *context, const char *key, Error *error)
{
    (void)key;
    BillsController *controller = context;
    if (!controller->sound || kube_informer_state(controller->bills, NULL) == KUBE_INFORMER_STARTING)
        return 0;
    AUTO(pass_done) Pass pass = {.controller = controller, .now = clock_now()};
    snapshot_take(&pass.snapshot, controller->environment);
    int result = reconcile_bills(&pass, error);

    ARRAY_FOREACH (model, &pass.snapshot.models) {
        cJSON *status = cJSON_CreateObject();
        if (result < 0)
            kube_condition_set(status, *model,
                               (KubeCondition){CONDITION_BILLS_WRITTEN, "False", REASON_WRITE_FAILED, error->message},
                               pass.now);
        kube_status_writer_submit(controller->conditions, *model, status);
    }
    if (pass.wrote)
        stop_wait(CACHE_LAG_MILLISECONDS);
    return result < 0 ? -1 : pass.raced ? GATHER_MILLISECONDS : 0;
}

static void wake(BillsController *controller)
{
    kube_queue_add_after(controller->queue, "all", GATHER_MILLISECONDS);
}

static void on_bill(void *controller, const KubeObject *before, const KubeObject *after)
{
    (void)before;
    (void)after;
    wake(controller);
}

static void on_namespace(void *context, const KubeObject *before, const KubeObject *after)
{
    BillsController *controller = context;
    const Settings *settings = controller->environment->settings;
    const Resident was = resident_of(before, settings), is = resident_of(after, settings);
    if (!before || !after || before->deleting != after->deleting || !residents_equal(&was, &is))
        wake(controller);
}

void bills_controller_observe(BillsController *controller, bool sound)
{
    controller->sound = sound;
    wake(controller);
}

BillsController *bills_controller_start(Environment *environment)
{
    BillsController *controller = xcalloc(1, sizeof *controller);
    *controller = (BillsController){
        .environment = environment,
        .conditions = kube_status_writer_new(
            &(KubeStatusWriterOptions){environment->client, environment->models, "slark-bills", log_queue_error}),
        .mirror = {environment->client, &BILLS, .manager = "slark-bills"},
    };
    controller->bills = mirror_informer_new(&controller->mirror);
    controller->queue = kube_queue_new(&(KubeQueueOptions){"bills", reconcile, log_queue_error, controller});
    kube_informer_listen(controller->bills, on_bill, controller);
    kube_informer_listen(environment->namespaces, on_namespace, controller);
    kube_informer_start(controller->bills);
    return controller;
}

void bills_controller_free(BillsController *controller)
{
    if (!controller)
        return;
    kube_informer_join(controller->bills);
    kube_queue_free(controller->queue);
    kube_status_writer_free(controller->conditions);
    kube_informer_free(controller->bills);
    for (size_t i = 0; i < MONTHS_READ; i++)
        memo_done(&controller->memos[i]);
    free(controller);
}
