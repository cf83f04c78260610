#include "billing/hours/open.h"

#include "billing/hours/opening.h"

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
        ledger_visit_hours(billing->ledger, (HourFilter){.from = opening.from, .to = opening.to}, note_existing,
                           &(Survey){&opening, &billing->aliases});
    ARRAY_FOREACH (stream, &opening.streams) {
        AUTO(array_done) Assignments missing = opening_take_missing(&opening, stream);
        billing_add_hours(billing, &missing);
    }
    if (opening.changed)
        ledger_save_model(billing->ledger, biller, model->name, &opening.state);
}
