#include "billing/hours/settle.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/attribute/attribute.h"
#include "billing/hours/retry.h"
#include "billing/hours/settlement.h"
#include "ledger/corrections.h"
#include "ledger/enforcements.h"
#include "ledger/lines.h"

static const char *describe_correction(Ledger *ledger, int64_t id, Arena *arena)
{
    AUTO(array_done) StartedCorrections started = ledger_corrections(ledger, arena);
    ARRAY_FOREACH (correction, &started)
        if (correction->id == id)
            return arena_printf(arena, "%s: %s", correction->name, correction->reason);
    return "";
}

static void gather_usage(const Billing *billing, Job *job, const Hour *hour, const Recipe *stored)
{
    const Settings *settings = billing->settings;
    if (job->reprice)
        ledger_usage(billing->ledger, hour, &job->usage);
    else if (job->own && !*job->recipe.usage.mappers.project)
        attribute_projects(billing->ledger, settings->cluster_name, settings->project_label, hour, &job->usage);
    attribute_to_terms(billing->ledger, job->own ? settings->cluster_name : NULL, &job->terms,
                       job->reprice ? &stored->keys : &job->recipe.keys, &job->description.unread, &job->usage);
}

static Attempt gather(const Billing *billing, Job *job, const Hour *hour)
{
    Ledger *ledger = billing->ledger;
    Arena *arena = &job->arena;
    Attempt attempt = {
        .hour = hour,
        .fresh = {job->terms, job->reprice ? ledger_recipe(ledger, hour->recipe, arena) : job->recipe},
        .failure = job->error.kind ? &job->error : NULL,
        .usage = &job->usage,
        .unnarrowed = job->former_selector ? &job->unnarrowed.coverage : NULL,
        .reprice = job->reprice,
        .outdated = job->outdated,
        .correction = hour->correction ? describe_correction(ledger, hour->correction, arena) : "",
        .timing = &billing->settings->timing,
        .now = billing->now,
    };
    if (hour->result.id)
        attempt.stored =
            (Basis){ledger_terms(ledger, hour->result.terms, arena), ledger_recipe(ledger, hour->result.recipe, arena)};
    if (!attempt.failure)
        gather_usage(billing, job, hour, &attempt.stored.recipe);
    return attempt;
}

static void store(Ledger *ledger, Job *job, const Hour *before, Settlement *settlement)
{
    Hour *hour = &settlement->hour;
    if (settlement->revised && !job->reprice)
        hour->result.recipe = ledger_store_document(ledger, recipe_encode(&job->recipe, &job->arena));
    if (settlement->revised)
        ledger_add_revision(ledger, hour, &before->result, &job->usage, &settlement->charges);
    if (settlement->correction_failure)
        ledger_fail_correction(ledger, before->correction, settlement->correction_failure);
    ledger_save_hour(ledger, hour);
}

/* Would a job for it have been the same as this one? */
static bool is_alike(const Billing *billing, const Job *job, const Hour *hour)
{
    const Hour *own = &job->hour;
    return !hour->result.id && hour->next_try != NEVER &&
           retry_due_at(hour, &billing->settings->timing) <= job->began && hour->terms == own->terms &&
           hour->recipe == own->recipe && hour->correction == own->correction && hour->remeasure == own->remeasure &&
           text_equal(hour->model, own->model) && text_equal(hour->biller, own->biller);
}

/* Hours that follow one another and have come out the same, which one statement writes. */
typedef struct {
    Ledger *ledger;
    Hour first;
    int64_t end; /* 0 while there are none */
} Stretch;

static void stretch_done(Stretch *stretch)
{
    if (stretch->end)
        ledger_save_tries(stretch->ledger, &stretch->first, stretch->end);
}

static void stretch_add(Stretch *stretch, const Hour *hour)
{
    const Hour *first = &stretch->first;
    if (hour->id.start != stretch->end || hour->phase != first->phase || hour->correction != first->correction ||
        hour->first_try != first->first_try || hour->tries != first->tries || hour->next_try != first->next_try ||
        !text_equal(hour->message, first->message)) {
        stretch_done(stretch);
        stretch->first = *hour;
    }
    stretch->end = hour->id.start + HOUR;
}

/* Decides each of them as if it had been measured, and had given the attempt's usage. */
static void settle_silent_hours(const Billing *billing, Job *job, Attempt attempt)
{
    const HourRun run = job->run;
    size_t last = run.count - 1;
    while (last && !job->silent[last])
        last--;
    if (!last)
        return;
    int64_t length = (int64_t)last * HOUR, from = run.stride > 0 ? run.first + HOUR : run.first - length;
    HourFilter filter = {from, from + length, job->hour.id.cluster, .key = job->hour.id.key};
    AUTO(array_done) Hours hours = ledger_hours(billing->ledger, filter, &job->arena);
    AUTO(stretch_done) Stretch stretch = {.ledger = billing->ledger};
    ARRAY_FOREACH (hour, &hours) {
        if (!job->silent[(hour->id.start - run.first) / run.stride] || !is_alike(billing, job, hour))
            continue;
        attempt.hour = hour;
        job->usage.start = hour->id.start;
        AUTO(settlement_done) Settlement settlement = settlement_decide(&attempt, &job->arena);
        if (settlement.revised)
            store(billing->ledger, job, hour, &settlement);
        else
            stretch_add(&stretch, &settlement.hour);
        job->swept++;
    }
}

/* The try counts from when the job began, so that it is not the last, which must be a full one. */
static void settle_unchanged(const Billing *billing, const Job *job, Hour *hour)
{
    retry_count(hour, false, &billing->settings->timing, job->began);
    hour->next_try = job->outdated ? billing->now : hour->next_try;
    ledger_save_hour(billing->ledger, hour);
}

Hour job_settle(const Billing *billing, Job *job)
{
    Hour hour = {0};
    if (!ledger_hour(billing->ledger, job->hour.id, &job->arena, &hour) || hour.version != job->hour.version)
        return hour;
    if (job->unchanged) {
        settle_unchanged(billing, job, &hour);
        return hour;
    }
    Attempt attempt = gather(billing, job, &hour);
    if (ledger_failed(billing->ledger))
        return hour;

    AUTO(settlement_done) Settlement settlement = settlement_decide(&attempt, &job->arena);
    store(billing->ledger, job, &hour, &settlement);
    if (job->silent)
        settle_silent_hours(billing, job, attempt);
    if (job->rewrite == RULE_ENFORCED)
        ledger_save_enforcement(billing->ledger, hour.id.cluster, hour_of(billing->now) + HOUR);
    return settlement.hour;
}
