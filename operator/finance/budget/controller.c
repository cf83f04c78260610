#include "finance/budget/controller.h"

#include "api/conditions.h"
#include "base/clock.h"
#include "base/text.h"
#include "billing/attribute/namespaces.h"
#include "billing/hours/enrol.h"
#include "billing/plan/snapshot.h"
#include "finance/budget/allowance.h"
#include "finance/budget/enforce.h"
#include "finance/budget/spendings.h"
#include "kube/queue.h"

/* Milliseconds. */
enum {
    GATHER = 500,          /* a burst of changes shares one pass */
    OTHERS_POLLING = 5000, /* nothing tells of the hours that other operators bill */
};

/* The queue's keys. */
#define PASS "all"
#define POLL "others"

typedef enum { TRUST_UNKNOWN, TRUST_SOUND, TRUST_LOST } Trust;

struct BudgetsController {
    Environment *environment;
    KubeQueue *queue;
    _Atomic Trust trust; /* in the ledger, as billing last said */
    atomic_bool reopened;

    /* The rest is the queue's own. */
    KubeStatusWriter *writer; /* started on first use */
    Quotas quotas;
    Spendings spendings;
    Map statuses; /* by UID, as last submitted */
};

typedef struct {
    BudgetsController *controller;
    const Settings *settings;
    int64_t now;
    Arena arena;
    Snapshot snapshot;
    KubeObjects budgets, namespaces;
    Map past_allowance;
    Assessments assessments;
    bool polls;
    Error failure; /* to be tried again */
} Pass;

static void pass_done(Pass *pass)
{
    ARRAY_FOREACH (assessment, &pass->assessments)
        assessment_done(assessment);
    array_done(&pass->assessments);
    map_done(&pass->past_allowance);
    kube_objects_done(&pass->budgets);
    kube_objects_done(&pass->namespaces);
    snapshot_done(&pass->snapshot);
    arena_done(&pass->arena);
}

static void refuse(Assessment *assessment, const char *reason, const char *message)
{
    assessment->ready = (KubeCondition){CONDITION_READY, "False", reason, message};
}

static void hold(Assessment *assessment, const char *reason, const char *message)
{
    refuse(assessment, reason, message);
    assessment->held = true;
}

static bool covers(const Pass *pass, const Cover *cover, const KubeObject *namespace)
{
    if (namespace->deleting || !report_query_admits(&cover->query, COLUMN_NAMESPACE, namespace->name))
        return false;
    const Resident resident = resident_of(namespace, pass->settings);
    return cover_names(cover, pass->settings->cluster_name, namespace->name, &resident);
}

/* The operator's own is spared, or it might never start again to lift the block. */
static void list_covered(const Pass *pass, const ModelPlan *planned, Assessment *assessment)
{
    const Settings *settings = pass->settings;
    if (!settings->enforce_budgets || !assessment->budget->block.count ||
        !strings_contain(&planned->wanted_clusters, settings->cluster_name))
        return;
    ARRAY_FOREACH (namespace, &pass->namespaces)
        if (!text_equal((*namespace)->name, settings->namespace) &&
            covers(pass, &assessment->spending->cover, *namespace))
            *ARRAY_PUSH(&assessment->covered) = (*namespace)->name;
}

/* For one that counts nothing. Its project may be misspelt, or it may have been meant for the operator's namespace. */
static void doubt_names(Pass *pass, Assessment *assessment)
{
    const Cover *cover = &assessment->spending->cover;
    const char *column = report_query_condition(&cover->query, COLUMN_PROJECT)     ? "project"
                         : report_query_condition(&cover->query, COLUMN_NAMESPACE) ? "namespace"
                                                                                   : NULL;
    if (assessment->doubtful || !column)
        return;
    ARRAY_FOREACH (namespace, &pass->namespaces)
        if (covers(pass, cover, *namespace))
            return;
    assessment->doubtful = true;
    assessment->ready.message =
        cover->tenant
            ? arena_printf(&pass->arena, "spec.where leaves out namespace %s; only a Budget in %s can cover others",
                           cover->tenant, pass->settings->namespace)
            : arena_printf(&pass->arena, "spec.where.%s matches no charge, and no namespace of this cluster", column);
}

static void take_up(Pass *pass, const ModelPlan *planned, const Resident *tenant, Assessment *assessment)
{
    AUTO(cover_done) Cover cover = cover_make(assessment->budget, planned->model, tenant, pass->now);
    if (cover.problem.message) {
        refuse(assessment, REASON_INVALID_SPEC, arena_strdup(&pass->arena, cover.problem.message));
        return;
    }
    AUTO(buffer_done) Buffer remark = {0};
    cover_remark(&cover, planned->model, &planned->wanted_clusters, &remark);
    assessment->ready = (KubeCondition){CONDITION_READY, "True", REASON_ACCEPTED,
                                        arena_strdup(&pass->arena, text_or(remark.data, "it follows the ledger"))};
    assessment->doubtful = remark.length > 0;
    assessment->over = pass->now >= cover.period.to;
    assessment->spending = spendings_want(&pass->controller->spendings, &cover);
    list_covered(pass, planned, assessment);
    pass->polls |= !tenant;
}

static void assess_spec(Pass *pass, const KubeObject *object)
{
    const KubeObject *namespace = kube_objects_find(&pass->namespaces, NULL, object->namespace);
    if (object->deleting || !namespace)
        return;
    Arena *arena = &pass->arena;
    const ModelPlan *planned = plan_model(&pass->snapshot.plan, json_string(object->json, "spec.model"));
    const bool sound = planned && !planned->model->problem.message;
    const Budget *budget = budget_decode(object->json, sound ? planned->model->time_zone : "UTC", arena);
    const cJSON *submitted = map_get(&pass->controller->statuses, object->uid);
    Assessment *assessment = ARRAY_PUSH(&pass->assessments);
    *assessment = (Assessment){object, budget, arena_printf(arena, "%s/%s", object->namespace, object->name),
                               .previous = submitted ? submitted : json_member(object->json, "status")};
    const bool of_tenant = !text_equal(object->namespace, pass->settings->namespace);
    const Resident resident = resident_of(namespace, pass->settings);
    if (budget->problem.message)
        refuse(assessment, REASON_INVALID_SPEC, budget->problem.message);
    else if (!planned)
        refuse(assessment, REASON_UNKNOWN_MODEL,
               arena_printf(arena, "spec.model: there is no CostModel %s", budget->model));
    else if (!sound)
        hold(assessment, REASON_NOT_READY, arena_printf(arena, "spec.model: CostModel %s is not valid", budget->model));
    else if (of_tenant && map_has(&pass->past_allowance, object->uid))
        refuse(assessment, REASON_TOO_LARGE,
               arena_printf(arena, "this namespace has more than %d Budgets, or more than %d keys in their spec.block",
                            TENANT_BUDGET_LIMIT, TENANT_KEY_LIMIT));
    else
        take_up(pass, planned, of_tenant ? &resident : NULL, assessment);
}

static int read_ledger(Pass *pass, Error *error)
{
    BudgetsController *controller = pass->controller;
    AUTO(ledger_closep) Ledger *ledger = ledger_open(pass->settings->ledger, LEDGER_READ, error);
    if (!ledger)
        return -1;
    ledger_follow(ledger, pass->settings->cluster_name);
    const int behind = ledger_is_behind(ledger, &pass->snapshot.plan, error);
    if (behind)
        return behind < 0 ? -1 : error_set(error, ERROR_CONFLICT, "the ledger lacks results that were shown");
    return spendings_update(&controller->spendings, ledger, pass->settings->cluster_name, pass->now, error);
}

/* The cause may name the database, so it is for the CostModel and the log. */
static void assess_figures(Pass *pass)
{
    BudgetsController *controller = pass->controller;
    const bool readable = map_count(&controller->spendings.by_cover) && controller->trust == TRUST_SOUND &&
                          read_ledger(pass, &pass->failure) == 0;
    ARRAY_FOREACH (assessment, &pass->assessments) {
        const Spending *spending = assessment->spending;
        Error error;
        if (spending && !readable)
            hold(assessment, REASON_LEDGER_UNAVAILABLE,
                 "the ledger cannot be read, so figures and blocks stay as they are; "
                 "the CostModel's Billing condition or the operator's log has the cause");
        else if (spending && standing_reckon(assessment->budget, spending->cover.period, &spending->hours, pass->now,
                                             &assessment->standing, &error) < 0)
            hold(assessment, REASON_TOTAL_TOO_LARGE, arena_strdup(&pass->arena, error.message));
        else if (spending && !assessment->standing.forecast.units)
            doubt_names(pass, assessment);
    }
    if (!readable)
        controller->reopened = true;
}

static bool was_notified(const Assessment *assessment, int threshold)
{
    ARRAY_FOREACH (notified, &assessment->notified)
        if (*notified == threshold)
            return true;
    return false;
}

/* The Event comes before the status that records it. It has a fixed name, so a kill in between repeats nothing. */
static void notify(Pass *pass, Assessment *assessment)
{
    assessment_recall(assessment);
    for (size_t i = 0; i < assessment->standing.passed && !assessment->unnotified; i++) {
        const int threshold = assessment->budget->thresholds.items[i];
        if (was_notified(assessment, threshold))
            continue;
        AUTO(buffer_done) Buffer note = {0};
        buffer_printf(&note, "passed %d%%: ", threshold);
        assessment_describe(assessment, &note);
        const KubeEvent event = {
            .warning = true, .action = "Spend", .reason = REASON_THRESHOLD_PASSED, .note = note.data};
        const char *occasion =
            arena_printf(&pass->arena, "%s %d %d", timestamp_format(assessment->spending->cover.period.from).text,
                         assessment->budget->months, threshold);
        Error error;
        if (kube_recorder_create(pass->controller->environment->recorder, &BUDGETS, assessment->object, event, occasion,
                                 &error) == 0) {
            *ARRAY_PUSH(&assessment->notified) = threshold;
        } else {
            assessment->unnotified = arena_strdup(&pass->arena, error.message);
            pass->failure = error;
        }
    }
}

static void announce_blocks(const Pass *pass, const Assessment *assessment)
{
    const bool blocks = assessment->blocked.count > 0, blocked = json_member(assessment->previous, "blocked") != NULL;
    if (blocks != blocked)
        kube_recorder_send(pass->controller->environment->recorder, &BUDGETS, assessment->object,
                           (KubeEvent){.action = "Block",
                                       .reason = blocks ? REASON_BLOCKED : REASON_NOT_NEEDED,
                                       .note = blocks ? assessment->blocking.message : "it no longer blocks"});
}

static void forget_statuses(Map *statuses)
{
    MAP_FOREACH (entry, statuses)
        cJSON_Delete(entry->value);
    map_done(statuses);
}

static void publish(Pass *pass)
{
    BudgetsController *controller = pass->controller;
    const Environment *environment = controller->environment;
    AUTO(forget_statuses) Map previous = controller->statuses;
    controller->statuses = (Map){0};
    if (!controller->writer && pass->assessments.count)
        controller->writer = kube_status_writer_new(
            &(KubeStatusWriterOptions){environment->client, environment->budgets, "slark-budgets", log_queue_error});
    ARRAY_FOREACH (assessment, &pass->assessments) {
        if (assessment_is_ready(assessment))
            notify(pass, assessment);
        announce_blocks(pass, assessment);
        cJSON *status = map_entry(&controller->statuses, assessment->object->uid)->value =
            assessment_status(assessment, pass->now);
        if (assessment->previous != map_get(&previous, assessment->object->uid) ||
            !json_equal(status, assessment->previous))
            kube_status_writer_submit(controller->writer, assessment->object, cJSON_Duplicate(status, true));
    }
}

static void wake(BudgetsController *controller)
{
    kube_queue_add_after(controller->queue, PASS, GATHER);
}

static void on_change(void *controller, const KubeObject *before, const KubeObject *after)
{
    (void)before;
    (void)after;
    wake(controller);
}

/* An operator that no longer enforces still lifts what it has left, if it may. */
static bool needs_quotas(const Pass *pass)
{
    ARRAY_FOREACH (budget, &pass->budgets)
        if (json_get((*budget)->json, "status.blocked"))
            return true;
    return pass->settings->enforce_budgets;
}

/* From a cache that is not whole, a Budget or its model would pass for deleted, and its blocks be lifted. */
static bool knows_cluster(const Environment *environment)
{
    const KubeInformerState budgets = kube_informer_state(environment->budgets, NULL);
    return (budgets == KUBE_INFORMER_SYNCED || budgets == KUBE_INFORMER_ABSENT) &&
           kube_informer_state(environment->models, NULL) == KUBE_INFORMER_SYNCED &&
           kube_informer_state(environment->namespaces, NULL) == KUBE_INFORMER_SYNCED;
}

/* Any cluster that shares the ledger may bill under a model's name, whether or not this copy of the model lists it. */
static int64_t poll_ledger(BudgetsController *controller)
{
    if (controller->trust != TRUST_SOUND || !map_count(&controller->spendings.by_cover))
        return 0;
    AUTO(ledger_closep)
    Ledger *ledger = ledger_open(controller->environment->settings->ledger, LEDGER_READ, &(Error){0});
    if (!ledger || !spendings_are_current(&controller->spendings, ledger))
        wake(controller);
    return OTHERS_POLLING;
}

static int64_t reconcile(void *context, const char *key, Error *error)
{
    BudgetsController *controller = context;
    if (text_equal(key, POLL))
        return poll_ledger(controller);
    const Environment *environment = controller->environment;
    if (controller->trust == TRUST_UNKNOWN || !knows_cluster(environment))
        return 0;
    AUTO(pass_done)
    Pass pass = {controller, environment->settings, clock_now(), .budgets = kube_informer_list(environment->budgets)};
    if (!controller->quotas.watched && needs_quotas(&pass))
        quotas_watch(&controller->quotas);
    if (controller->quotas.watched && kube_informer_state(controller->quotas.cache, NULL) == KUBE_INFORMER_STARTING)
        return 0;
    if (atomic_exchange(&controller->reopened, false) || !pass.budgets.count)
        spendings_done(&controller->spendings);

    if (pass.budgets.count) {
        pass.namespaces = kube_informer_list(environment->namespaces);
        snapshot_take(&pass.snapshot, environment);
    }
    pass.past_allowance = budgets_past_allowance(&pass.budgets);
    ARRAY_FOREACH (budget, &pass.budgets)
        assess_spec(&pass, *budget);
    assess_figures(&pass);
    if (budgets_enforce(&pass.assessments, &controller->quotas, pass.settings->enforce_budgets, &pass.arena, error) < 0)
        pass.failure = *error;
    publish(&pass);
    if (pass.polls)
        kube_queue_add_after(controller->queue, POLL, OTHERS_POLLING);
    *error = pass.failure;
    return error->kind ? -1 : 0;
}

static void on_spec(void *controller, const KubeObject *before, const KubeObject *after)
{
    if (spec_changed(before, after))
        wake(controller);
}

void budgets_controller_observe(BudgetsController *controller, bool sound)
{
    if (!sound)
        controller->reopened = true;
    controller->trust = sound ? TRUST_SOUND : TRUST_LOST;
    wake(controller);
}

BudgetsController *budgets_controller_start(Environment *environment)
{
    BudgetsController *controller = xcalloc(1, sizeof *controller);
    *controller =
        (BudgetsController){environment, .quotas = quotas_make(environment->client, environment->settings->namespace)};
    controller->queue = kube_queue_new(&(KubeQueueOptions){"budgets", reconcile, log_queue_error, controller});
    kube_informer_listen(environment->budgets, on_spec, controller);
    kube_informer_listen(environment->models, on_spec, controller);
    kube_informer_listen(environment->namespaces, on_change, controller);
    kube_informer_listen(controller->quotas.cache, on_change, controller);
    return controller;
}

void budgets_controller_free(BudgetsController *controller)
{
    if (!controller)
        return;
    kube_informer_join(controller->quotas.cache);
    kube_queue_free(controller->queue);
    kube_status_writer_free(controller->writer);
    kube_informer_free(controller->quotas.cache);
    spendings_done(&controller->spendings);
    forget_statuses(&controller->statuses);
    free(controller);
}
