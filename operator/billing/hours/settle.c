#include "billing/hours/settle.h"

#include "base/timestamp.h"
#include "billing/attribute/attribute.h"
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

Hour job_settle(const Billing *billing, Job *job)
{
    Hour hour = {0};
    if (!ledger_hour(billing->ledger, job->hour.id, &job->arena, &hour) || hour.version != job->hour.version)
        return hour;
    Attempt attempt = gather(billing, job, &hour);
    if (ledger_failed(billing->ledger))
        return hour;

    AUTO(settlement_done) Settlement settlement = settlement_decide(&attempt, &job->arena);
    store(billing->ledger, job, &hour, &settlement);
    if (job->rewrite == RULE_ENFORCED)
        ledger_save_enforcement(billing->ledger, hour.id.cluster, hour_of(billing->now) + HOUR);
    return settlement.hour;
}
