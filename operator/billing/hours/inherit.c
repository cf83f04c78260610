#include "billing/hours/inherit.h"

#include "base/text.h"
#include "billing/hours/owner.h"
#include "billing/hours/starts.h"
#include "ledger/lines.h"

static const int64_t *read_first_hours(const Billing *billing, Arena *arena)
{
    const Plan *plan = billing->plan;
    int64_t *first_hours = arena_alloc(arena, plan->models.count, sizeof *first_hours);
    for (size_t i = 0; i < plan->models.count; i++) {
        const CostModel *model = plan->models.items[i].model;
        AUTO(model_state_done) ModelState state = ledger_model(billing->ledger, plan->cluster_name, model->name, arena);
        first_hours[i] = starts_first_hour(&state, model);
    }
    return first_hours;
}

static void transfer(Ledger *ledger, Tenure part, int64_t from, int64_t to, const char *model)
{
    part.from = from > part.from ? from : part.from;
    part.to = to < part.to ? to : part.to;
    if (part.from < part.to && !text_equal(part.model, model))
        ledger_transfer(ledger, &part, model);
}

void hours_inherit(const Billing *billing)
{
    Ledger *ledger = billing->ledger;
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Billers billers = ledger_billers(ledger, &arena);
    AUTO(array_done) Strings present = {0};
    ARRAY_FOREACH (planned, &billing->plan->models)
        *ARRAY_PUSH(&present) = planned->model->name;
    AUTO(array_done) Tenures tenures = ledger_tenures(ledger, &present, &arena);
    const Succession succession = {billing->plan, read_first_hours(billing, &arena), &billers, &billing->aliases};
    ARRAY_FOREACH (tenure, &tenures) {
        if (!owner_is_ours_to_decide(&succession, tenure))
            continue;
        AUTO(arena_done) Arena scratch = {0};
        Inheritance estate = owner_decide(&succession, tenure, ledger_terms(ledger, tenure->terms, &scratch).currency);
        transfer(ledger, *tenure, 0, estate.from, tenure->opener);
        transfer(ledger, *tenure, estate.from, estate.to, estate.heir);
        transfer(ledger, *tenure, estate.to > estate.from ? estate.to : estate.from, INT64_MAX, tenure->opener);
    }
}
