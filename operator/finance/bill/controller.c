#include "finance/bill/controller.h"

#include <string.h>

#include "api/conditions.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"
#include "billing/attribute/namespaces.h"
#include "billing/hours/enrol.h"
#include "billing/plan/snapshot.h"
#include "billing/status/summary.h"
#include "finance/bill/conclude.h"
#include "finance/bill/memo.h"
#include "finance/bill/read.h"
#include "finance/mirror/mirror.h"
#include "kube/queue.h"
#include "kube/status.h"

static const KubeResource BILLS = {API_VERSION, "Bill", "bills"};

/* A burst of changes shares one pass. */
enum { GATHER_MILLISECONDS = 500 };
/* The months that have Bills in any time zone. */
enum { MONTHS_READ = LISTED_MONTHS + 2 };

struct BillsController {
    Environment *environment;
    KubeInformer *bills;
    KubeStatusWriter *conditions;
    KubeQueue *queue;
    atomic_bool sound, reopened;
    Mirror mirror;
    ChangeCursor cursor;
    Memo memos[MONTHS_READ]; /* by the month's number, in a ring */
};

typedef struct {
    BillsController *controller;
    Snapshot snapshot;
    Ledger *ledger;
    int64_t now;
    Arena arena;
    Omissions omissions;
    Map residents;
    Error failure; /* one Bill's, which holds up no other */
    bool raced;    /* a write met a deletion, which the next pass mends */
} Pass;

static void pass_done(Pass *pass)
{
    ledger_closep(&pass->ledger);
    map_done_values(&pass->residents);
    array_done(&pass->omissions);
    arena_done(&pass->arena);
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

static bool residents_agree(const Pass *pass, const Memo *memo)
{
    MAP_FOREACH (charged, &memo->charged) {
        const Resident *resident = map_get(&pass->residents, charged->key);
        if (!residents_equal(charged->value, resident ? resident : &NOBODY))
            return false;
    }
    return true;
}

static bool objects_agree(const Pass *pass, const Memo *memo)
{
    MAP_FOREACH (entry, &memo->digests) {
        AUTO(kube_object_releasep) const KubeObject *cached = find_cached(pass->controller, entry->key);
        if (entry->value && !mirror_shows(cached, entry->value))
            return false;
    }
    return true;
}

static bool may_write(const BillsController *controller)
{
    return controller->sound && !stop_requested();
}

static void write_bill(Pass *pass, const cJSON *object, const Digest *digest, const KubeObject *cached)
{
    Error error;
    if (mirror_write(&pass->controller->mirror, object, digest, cached, &error) == 0)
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
            write_bill(pass, object, digest, cached);
    }
}

/* It only saves work, so a failure is left for the ledger's other writers to tell. */
static void remember(Pass *pass, const Memo *memo)
{
    const Settings *settings = pass->controller->environment->settings;
    const char *text = map_count(&memo->digests) ? memo_encode(memo, settings->namespace, &pass->arena) : NULL;
    Error ignored;
    AUTO(ledger_closep) Ledger *ledger = text ? ledger_open(settings->ledger, LEDGER_WRITE, &ignored) : NULL;
    if (!ledger)
        return;
    ledger_begin(ledger, LEDGER_WRITE);
    ledger_save_bill_month(ledger, settings->cluster_name, month_format(memo->month).text, text);
    (void)ledger_end(ledger, &ignored);
}

static int show_month(Pass *pass, Month *month, Memo *memo, Error *error)
{
    AUTO(map_done) Map held = {0};
    if (month_conclude(month, pass->ledger, pass->controller->environment->settings->ledger, &held, error) < 0)
        return -1;
    memo_done(memo);
    *memo = (Memo){month_of(month->first_day), .fingerprint = month->fingerprint, .digests = held};
    held = (Map){0};
    MAP_FOREACH (charged, &month->charged)
        residents_add(&memo->charged, charged->key, charged->value);
    write_month(pass, month, memo);
    if (pass->now >= month_in_any_zone(memo->month).to - DAY)
        remember(pass, memo);
    if (pass->now < month_in_any_zone(memo->month).to) {
        memo->sums = memcpy(xcalloc(1, sizeof *month), month, sizeof *month);
        *month = (Month){0};
    }
    return 0;
}

static int reconcile_month(Pass *pass, Memo *memo, Error *error)
{
    const Plan *plan = &pass->snapshot.plan;
    const Digest stamp = memo_stamp(memo->month, &(MemoEvidence){&pass->omissions, plan, pass->now});
    const bool same_residents = residents_agree(pass, memo), agrees = same_residents && objects_agree(pass, memo);
    if (agrees && text_equal(stamp.text, memo->stamp.text))
        return 0;
    AUTO(month_done)
    Month month = {month_first_day(memo->month), plan, &pass->residents,
                   pass->controller->environment->settings->namespace, .now = pass->now};
    /* In one transaction, or a Bill could have an hour's charges and call that hour incomplete. */
    ledger_begin(pass->ledger, LEDGER_READ);
    const bool stale = month_read_hours(&month, pass->ledger, error) == 0 &&
                       (!agrees || !text_equal(month.fingerprint.text, memo->fingerprint.text));
    if (stale)
        (void)month_read_charges(&month, same_residents ? memo->sums : NULL, pass->ledger, error);
    if (ledger_end(pass->ledger, error) < 0 || (stale && show_month(pass, &month, memo, error) < 0))
        return -1;
    memo->stamp = stamp;
    return 0;
}

static Memo *memo_of(BillsController *controller, YearMonth month)
{
    return &controller->memos[month % MONTHS_READ];
}

static int follow_ledger(Pass *pass, YearMonth newest, Error *error)
{
    BillsController *controller = pass->controller;
    const Settings *settings = controller->environment->settings;
    const bool reopened = atomic_exchange(&controller->reopened, false);
    controller->cursor.begun &= !reopened;
    ledger_begin(pass->ledger, LEDGER_READ);
    AUTO(array_done) HourRanges changed = ledger_changes(pass->ledger, &controller->cursor);
    pass->omissions = ledger_omissions(pass->ledger, &pass->arena);
    for (YearMonth month = newest; month > newest - MONTHS_READ; month--) {
        Memo *memo = memo_of(controller, month);
        if (ranges_touch(&changed, month_in_any_zone(month)))
            memo->stamp = (Digest){0};
        if (memo->month == month && !reopened)
            continue;
        memo_done(memo);
        memo->month = month;
        memo_decode(ledger_bill_month(pass->ledger, settings->cluster_name, month_format(month).text, &pass->arena),
                    settings->namespace, memo);
    }
    if (ledger_end(pass->ledger, error) == 0)
        return 0;
    controller->reopened = true;
    return -1;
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
    const YearMonth newest = month_at(NULL, pass->now) + 1;
    if (follow_ledger(pass, newest, error) < 0)
        return -1;
    for (YearMonth month = newest; month > newest - MONTHS_READ; month--)
        if (reconcile_month(pass, memo_of(controller, month), error) < 0)
            return -1;
    delete_strays(pass);
    *error = pass->failure;
    return error->kind ? -1 : 0;
}

static int64_t reconcile(void *context, const char *key, Error *error)
{
    (void)key;
    BillsController *controller = context;
    if (!controller->sound)
        return 0;
    /* No sooner, or after a restart the list of a year's Bills would hold up the first hours. */
    kube_informer_start(controller->bills);
    if (kube_informer_state(controller->bills, NULL) == KUBE_INFORMER_STARTING)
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
    mirror_await_cache(&controller->mirror, controller->bills);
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
    if (!sound)
        controller->reopened = true;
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
