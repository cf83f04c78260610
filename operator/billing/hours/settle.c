#include "billing/hours/settle.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/hours/retry.h"
#include "ledger/corrections.h"
#include "ledger/lines.h"

static bool note_project(void *billed, const StoredSubtotal *stored)
{
    MapEntry *entry = map_entry(billed, stored->subtotal.account.namespace);
    entry->value = entry->value ? entry->value : xstrdup(stored->subtotal.account.project);
    return true;
}

/* Late data goes to the project that its namespace was billed to in that hour, wherever the namespace is by now. */
static void fill_projects(const Billing *billing, Job *job, const Map *present)
{
    AUTO(map_done_values) Map billed = {0};
    AUTO(map_done) Map found = {0};
    if (job->hour.result.id && !job->hour.correction)
        ledger_visit_subtotals(billing->ledger, job->hour.result.id, NULL, note_project, &billed);
    ARRAY_FOREACH (resource, &job->usage.resources) {
        const char *namespace = resource->account.namespace;
        MapEntry *entry = map_entry(&found, namespace);
        if (!entry->value) {
            const char *project = map_get(map_has(&billed, namespace) ? &billed : present, namespace);
            entry->value =
                arena_strdup(&job->arena, project ? project
                                                  : ledger_project(billing->ledger, billing->settings->cluster_name,
                                                                   namespace, &job->arena));
        }
        resource->account.project = entry->value;
    }
}

static const char *explain(Job *job, const Coverage *coverage, const char *note, const char *more)
{
    AUTO(buffer_done) Buffer message = {0};
    buffer_add(&message, more);
    if (*note) {
        buffer_separate(&message, "; ");
        buffer_add(&message, note);
    }
    if (*coverage->steps)
        coverage_explain(coverage, tariff_needs_labels(&job->terms.tariff), job->hour.id.start, &message);
    return arena_strdup(&job->arena, message.data);
}

/* The stored result stays, and the hour's message says why beside what it said before. */
static void keep_result(Job *job, Hour *hour, const char *why)
{
    hour->message = explain(job, &hour->result.coverage, hour->result.note, why);
}

static void give_up_correction(const Billing *billing, Job *job, Hour *hour, const char *why)
{
    if (hour->correction)
        ledger_fail_correction(billing->ledger, hour->correction,
                               arena_printf(&job->arena, "%s of %s/%s stays as it was: %s",
                                            timestamp_format(hour->id.start).text, hour->item, hour->method, why));
    hour->correction = 0;
}

static void settle_failure(const Billing *billing, Job *job, Hour *hour, const Error *error)
{
    retry_count(hour, true, &billing->settings->timing, billing->now);
    bool has_answer = hour->phase != PHASE_PENDING && hour->phase != PHASE_FAILED;
    if (has_answer) {
        keep_result(job, hour, arena_printf(&job->arena, "the last try failed: %s", error->message));
    } else if (hour->next_try == NEVER) {
        hour->phase = PHASE_NO_DATA;
        hour->message =
            arena_printf(&job->arena, "given up (a correction with remeasure: true tries again): %s", error->message);
    } else {
        hour->phase = PHASE_FAILED;
        hour->message = arena_strdup(&job->arena, error->message);
    }
    if (hour->next_try == NEVER)
        give_up_correction(billing, job, hour, error->message);
}

static const char *reason_for(const Billing *billing, Job *job, const Hour *hour)
{
    if (hour->correction)
        return ledger_correction_reason(billing->ledger, hour->correction, &job->arena);
    return hour->result.id ? "late data" : "first measurement";
}

static int store_result(const Billing *billing, Job *job, Hour *hour, Error *error)
{
    const Usage *usage = &job->usage;
    const Revision *before = &hour->result;
    AUTO(charges_done) Charges charges = {0};
    if (price_usage(&job->terms, usage, &charges, error) < 0)
        return -1;
    if (before->id && text_equal(before->digest, charges.digest.text))
        return 0;

    Revision revision = {
        .number = before->number + 1,
        .created = billing->now,
        .reason = reason_for(billing, job, hour),
        .correction = hour->correction,
        .terms = hour->terms,
        .recipe = job->reprice ? before->recipe : ledger_store_document(billing->ledger, job->recipe_text),
        .phase = coverage_phase(&usage->coverage, tariff_needs_labels(&job->terms.tariff)),
        .coverage = usage->coverage,
        .note = usage->note,
        .currency = job->terms.currency,
        .resources = (int64_t)usage->resources.count,
        .totals = charges.totals,
        .delta = charges.totals.amount,
        .digest = arena_strdup(&job->arena, charges.digest.text),
    };
    if (text_equal(before->currency, revision.currency) &&
        decimal_add(&revision.delta, decimal_negate(before->totals.amount), error) < 0)
        return -1;
    ledger_add_revision(billing->ledger, hour, &revision, usage, &charges);
    hour->result = revision;
    return 0;
}

/* Why the fresh usage must not replace the stored result, or NULL. */
static const char *loss_in(const Billing *billing, Job *job)
{
    const Revision *stored = &job->hour.result;
    const Coverage *fresh = &job->usage.coverage;
    if (!coverage_includes(fresh, &stored->coverage))
        return "Prometheus no longer has every minute that was billed";
    if (fresh->unlabelled && !stored->coverage.unlabelled && stored->resources)
        return "Prometheus no longer has the price labels";

    /* Usage may go only because a correction says that the query was wrong. */
    Recipe was = ledger_recipe(billing->ledger, stored->recipe, &job->arena);
    int64_t slack = was.records.count && coverage_busy(fresh) ? RECORDING_LAG : 0;
    if (ledger_failed(billing->ledger) || coverage_busy(fresh) + slack >= coverage_busy(&stored->coverage) ||
        (job->hour.correction && !recipe_same_usage(&was, &job->recipe)))
        return NULL;
    return "the usage query no longer gives all the minutes that were billed";
}

/* Stored usage is in the unit of the query that measured it. */
static const char *unit_change_in(const Billing *billing, Job *job)
{
    const Hour *hour = &job->hour;
    Terms before = ledger_terms(billing->ledger, hour->result.terms, &job->arena);
    Recipe was = ledger_recipe(billing->ledger, hour->result.recipe, &job->arena);
    Recipe is = ledger_recipe(billing->ledger, hour->recipe, &job->arena);
    if (ledger_failed(billing->ledger) || terms_count_in(&before, job->terms.unit, job->terms.divisor) ||
        recipe_same_usage(&was, &is))
        return NULL;
    return "its query has changed along with its unit, so add a correction with remeasure: true";
}

static int settle_usage(const Billing *billing, Job *job, Hour *hour, Error *error)
{
    const Usage *usage = &job->usage;
    Phase phase = coverage_phase(&usage->coverage, tariff_needs_labels(&job->terms.tariff));
    const char *refusal = job->reprice ? unit_change_in(billing, job) : hour->result.id ? loss_in(billing, job) : NULL;
    if (refusal) {
        give_up_correction(billing, job, hour, refusal);
        keep_result(job, hour, arena_printf(&job->arena, "the stored result stays, as %s", refusal));
    } else {
        if (phase != PHASE_NO_DATA && store_result(billing, job, hour, error) < 0)
            return -1;
        hour->phase = phase;
        hour->message = explain(job, &usage->coverage, usage->note, "");
        hour->correction = 0;
    }
    retry_count(hour, false, &billing->settings->timing, billing->now);
    return 0;
}

Hour job_settle(const Billing *billing, Job *job, const Map *projects)
{
    Hour hour = {0};
    if (!ledger_hour(billing->ledger, job->hour.id, &job->arena, &hour) || hour.version != job->hour.version)
        return hour;

    if (job->reprice) {
        ledger_usage(billing->ledger, &hour.result, &job->usage);
    } else if (!job->error.kind) {
        if (!*job->recipe.usage.mappers.project &&
            billing_same_cluster(billing, billing->settings->cluster_name, &hour))
            fill_projects(billing, job, projects);
        usage_sort(&job->usage);
    }
    Error error = job->error;
    if (ledger_failed(billing->ledger))
        return hour;
    if (error.kind || settle_usage(billing, job, &hour, &error) < 0)
        settle_failure(billing, job, &hour, &error);
    if (job->outdated && hour.next_try != NEVER)
        hour.next_try = billing->now;
    ledger_save_hour(billing->ledger, &hour);
    return hour;
}
