#include "kube/status.h"

#include <inttypes.h>

#include "api/conditions.h"
#include "base/text.h"
#include "billing/hours/starts.h"
#include "billing/price/terms.h"
#include "billing/status/private.h"
#include "billing/status/progress.h"

enum { PROBLEMS_LISTED = 10 };

static cJSON *status_months(const Summary *summary)
{
    cJSON *list = cJSON_CreateArray();
    for (const MonthSummary *month = summary->months; month < summary->months + LISTED_MONTHS; month++) {
        if (!month->exists)
            continue;
        cJSON *entry = json_push_object(list);
        json_set_string(entry, "month", date_format_month(month->first_day).text);
        /* A month of which nothing could be measured has no amount; one that has only just begun owes 0. */
        if ((month->has_result || !month->incomplete_hours) && !summary->overflowed)
            json_set_string(entry, "amount", decimal_format(month->amount).text);
        json_set_integer(entry, "incompleteHours", month->incomplete_hours);
    }
    return list;
}

static bool bills_anything(const ModelPlan *planned)
{
    ARRAY_FOREACH (priced, &planned->priced)
        ARRAY_FOREACH (cluster, &planned->held_clusters)
            if (model_plan_bills(planned, *cluster, priced))
                return true;
    return false;
}

static void describe_omissions(const ModelPlan *planned, Buffer *message)
{
    ARRAY_FOREACH (priced, &planned->priced) {
        if (message->length >= ERROR_MESSAGE_SIZE)
            return;
        if (!priced->method && !priced->disabled)
            buffer_printf(message, "; the amounts lack %s/%s until its price resolves", priced->item, priced->name);
        else if (priced->method && planned->twins.count &&
                 !model_plan_bills(planned, planned->twins.items->name, priced))
            buffer_printf(message,
                          "; the amounts lack %s/%s on the clusters that have the same Prometheus and selector",
                          priced->item, priced->name);
    }
}

static void describe_older_failures(const Summary *summary, const char *lead, Buffer *message)
{
    buffer_printf(message, "%s%" PRId64 " older %s failed; the first: %s", lead, summary->older_failures,
                  summary->older_failures > 1 ? "measurements" : "measurement", buffer_text(&summary->older_failure));
}

/* Returns the reason why the History condition is False, or NULL. Billing speaks only of the listed hours. */
static const char *judge_history(const Summary *summary, const cJSON *corrections, Buffer *message)
{
    if (summary->older_failures) {
        describe_older_failures(summary, "the amounts are too low: ", message);
        return REASON_OLDER_HOUR_FAILED;
    }
    const cJSON *failed = json_find(corrections, "phase", "Failed");
    if (!failed)
        return NULL;
    buffer_printf(message, "correction %s: %s", json_string(failed, "name"), json_string(failed, "message"));
    return REASON_CORRECTION_FAILED;
}

static void set_history(cJSON *status, const KubeObject *object, const Summary *summary, int64_t now)
{
    AUTO(buffer_done) Buffer message = {0};
    const char *reason = judge_history(summary, json_member(status, "corrections"), &message);
    if (reason)
        kube_condition_set(status, object, (KubeCondition){CONDITION_HISTORY, "False", reason, message.data}, now);
}

/* Returns the reason why the Billing condition is False, or NULL. */
static const char *judge_billing(const ModelView *view, Buffer *message)
{
    const Summary *summary = view->summary;
    size_t incomplete = 0, worst = 0;
    for (size_t i = 0; i < LISTED_HOURS; i++) {
        Phase phase = summary->hours[i].phase;
        if (phase == PHASE_PENDING || phase == PHASE_BILLED)
            continue;
        if (!incomplete++ || (phase == PHASE_FAILED && summary->hours[worst].phase != PHASE_FAILED))
            worst = i;
    }
    if (view->unmetered) {
        buffer_printf(message,
                      "no operator meters cluster \"%s\" into this ledger; this one has --cluster-name=%s. Mend the "
                      "name, give the cluster a prometheus, or apply the model there with the same ledger",
                      view->unmetered, view->billing->settings->cluster_name);
        return REASON_CLUSTER_NOT_METERED;
    }
    if (summary->overflowed) {
        buffer_add(message, "a total has more than 20 digits: check the prices and divisors");
        return REASON_TOTAL_TOO_LARGE;
    }
    if (incomplete) {
        buffer_printf(message, "%zu of the listed hours %s incomplete; %s is %s: %s", incomplete,
                      incomplete > 1 ? "are" : "is", timestamp_format(summary_hour_start(summary, worst)).text,
                      phase_name(summary->hours[worst].phase), buffer_text(&summary->hours[worst].message));
        return phase_name(summary->hours[worst].phase);
    }
    if (!bills_anything(view->planned)) {
        buffer_printf(message, "%s; see the Ready condition",
                      view->planned->twins.count
                          ? "nothing is billed on clusters that have the same Prometheus and selector"
                          : "the model has no price that resolves, or no cluster");
        return REASON_NOTHING_TO_BILL;
    }
    if (view->first_hour > view->billing->now)
        buffer_printf(message, "billing begins at %s", timestamp_format(view->first_hour).text);
    else if (summary->older_failures)
        describe_older_failures(summary, "the listed hours are sound, but ", message);
    else
        buffer_add(message, "no listed hour is Partial, NoData or Failed");
    describe_omissions(view->planned, message);
    return NULL;
}

/* What was added to the model later is not billed from billFrom, and that must not come as a surprise. */
static void describe_late_starts(const ModelView *view, Buffer *message)
{
    int listed = 0;
    ARRAY_FOREACH (start, &view->state.starts) {
        const Price *before = price_at(view->planned->model, start->item, start->method, start->since - HOUR);
        bool reaches_back = !*start->cluster && !start->not_before && (!before || before->from != UNDATED);
        if (start->since <= view->first_hour || start->since == SWITCHED_OFF || reaches_back ||
            ++listed > PROBLEMS_LISTED)
            continue;
        if (*start->cluster)
            buffer_printf(message, "; cluster %s", start->cluster);
        else
            buffer_printf(message, "; %s/%s", start->item, start->method);
        buffer_printf(message, " came later and is billed from %s", timestamp_format(start->since).text);
    }
    if (listed)
        buffer_add(message, " (a correction bills earlier hours)");
}

static cJSON *status_of_spec(const ModelPlan *planned, const KubeObject *object, const char *remarks, int64_t now)
{
    AUTO(buffer_done) Buffer message = {0};
    for (size_t i = 0; i < planned->problems.count && i < PROBLEMS_LISTED; i++)
        buffer_printf(&message, "%s%s", i ? "; " : "", planned->problems.items[i].message);
    if (planned->problems.count > PROBLEMS_LISTED)
        buffer_printf(&message, "; and %zu more", planned->problems.count - PROBLEMS_LISTED);
    if (!planned->reason)
        buffer_printf(&message, "every price resolves%s", remarks);

    cJSON *status = cJSON_CreateObject();
    json_set_integer(status, "observedGeneration", object->generation);
    json_set(status, "clusters", json_from_strings(&planned->held_clusters));
    KubeCondition ready = {CONDITION_READY, planned->reason ? "False" : "True",
                           text_or(planned->reason, REASON_RESOLVED), message.data};
    kube_condition_set(status, object, ready, now);
    if (planned->stalled)
        kube_condition_set(status, object, (KubeCondition){CONDITION_STALLED, "True", planned->reason, message.data},
                           now);
    return status;
}

cJSON *model_status_halted(const ModelPlan *planned, const KubeObject *object, const Halt *halt, int64_t now)
{
    static const char *const kept[] = {"billedThrough",      "hours",  "months",  "corrections",
                                       "unmatchedOverrides", "ledger", "progress"};
    cJSON *status = status_of_spec(planned, object, "", now);
    kube_condition_set(status, object, (KubeCondition){CONDITION_BILLING, "False", halt->reason, halt->message}, now);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const cJSON *shown = json_member(json_member(object->json, "status"), kept[i]);
        if (shown)
            json_set(status, kept[i], cJSON_Duplicate(shown, true));
    }
    return status;
}

static void set_list(cJSON *status, const char *name, cJSON *list)
{
    if (json_first(list))
        json_set(status, name, list);
    else
        cJSON_Delete(list);
}

/* How far the ledger has got. The guard will hold it to that. */
static cJSON *status_mark(const Billing *billing)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Billers billers = ledger_billers(billing->ledger, &arena);
    const Biller *own = billers_find(&billers, billing->settings->cluster_name);
    cJSON *mark = cJSON_CreateObject();
    json_set_string(mark, "cluster", billing->settings->cluster_name);
    json_set_string(mark, "id", own ? own->id : "");
    json_set_integer(mark, "sequence", own ? own->sequence : 0);
    return mark;
}

cJSON *model_status(const Billing *billing, const ModelPlan *planned, const KubeObject *object, PastMonths *past)
{
    static const Halt invalid = {REASON_INVALID_SPEC, "no new hour is opened until the spec is mended; none is lost"};
    if (planned->model->problem.message)
        return model_status_halted(planned, object, &invalid, billing->now);

    AUTO(model_view_done) ModelView view = {.billing = billing, .planned = planned};
    model_view_read(&view, past);
    AUTO(buffer_done) Buffer remarks = {0};
    AUTO(buffer_done) Buffer message = {0};
    describe_late_starts(&view, &remarks);
    Progress progress = progress_read(billing, planned, view.summary, view.first_hour);
    progress_describe(&progress, &message);
    const char *reason = judge_billing(&view, &message);

    cJSON *status = status_of_spec(planned, object, buffer_text(&remarks), billing->now);
    KubeCondition condition = {CONDITION_BILLING, reason ? "False" : "True", text_or(reason, REASON_BILLING),
                               message.data};
    kube_condition_set(status, object, condition, billing->now);
    if (summary_billed_through(view.summary))
        json_set_string(status, "billedThrough", timestamp_format(summary_billed_through(view.summary)).text);
    json_set(status, "progress", status_progress(&progress));
    set_list(status, "hours", status_hours(view.summary));
    set_list(status, "months", status_months(view.summary));
    set_list(status, "corrections", status_corrections(billing, planned));
    set_list(status, "unmatchedOverrides", status_unmatched_overrides(billing, planned));
    json_set(status, "ledger", status_mark(billing));
    set_history(status, object, view.summary, billing->now);
    return status;
}
