#include "billing/hours/open.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/hours/omission.h"
#include "billing/hours/opening.h"
#include "ledger/lines.h"

typedef struct {
    Opening *opening;
    const Aliases *aliases;
} Survey;

static void note_existing(void *context, const Hour *hour)
{
    const Survey *survey = context;
    opening_note(survey->opening, hour, survey->aliases);
}

void hours_open(Billing *billing, const ModelPlan *planned)
{
    const CostModel *model = planned->model;
    const char *biller = billing->settings->cluster_name;
    if (model->problem.message)
        return;

    AUTO(arena_done) Arena arena = {0};
    AUTO(model_state_done) ModelState stored = ledger_model(billing->ledger, biller, model->name, &arena);
    AUTO(opening_done) Opening opening = opening_begin(&stored, planned, billing->now);
    ARRAY_FOREACH (rename, &opening.renamed)
        billing_rename(billing, *rename);
    if (opening.streams.count)
        ledger_visit_hours(billing->ledger, (HourFilter){.from = opening.from, .to = opening.to, .streamed = true},
                           note_existing, &(Survey){&opening, &billing->aliases});
    ARRAY_FOREACH (stream, &opening.streams) {
        AUTO(array_done) Assignments missing = opening_take_missing(&opening, stream);
        billing_add_hours(billing, &missing);
    }
    if (opening.changed)
        ledger_save_model(billing->ledger, biller, model->name, &opening.state);
}

static void date_omission(const Billing *billing, const ModelPlan *planned, Omission *omission, Arena *arena)
{
    HourFilter filter = {.cluster = omission->cluster,
                         .item = text_or(omission->item, NULL),
                         .method = text_or(omission->method, NULL),
                         .latest = true};
    AUTO(array_done) Hours last = ledger_hours(billing->ledger, filter, arena);
    AUTO(model_state_done) ModelState state = ledger_model(billing->ledger, omission->biller, omission->model, arena);
    omission->since =
        omission_since(omission, planned, &state, last.count ? last.items->id.start + HOUR : 0, billing->now);
    if (last.count && !omission->currency) {
        Terms terms = ledger_terms(billing->ledger, last.items->terms, arena);
        omission->currency = terms.currency;
        omission->time_zone = terms.time_zone;
    }
}

void hours_note_omissions(const Billing *billing)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Omissions dated = {0};
    ARRAY_FOREACH (planned, &billing->plan->models) {
        AUTO(array_done) Omissions found = {0};
        omissions_find(billing->plan, planned, &found, &arena);
        ARRAY_FOREACH (omission, &found) {
            date_omission(billing, planned, omission, &arena);
            if (omission->since)
                *ARRAY_PUSH(&dated) = *omission;
        }
    }
    ledger_save_omissions(billing->ledger, billing->settings->cluster_name, &dated);
}
