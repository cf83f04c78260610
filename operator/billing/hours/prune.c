#include "billing/hours/prune.h"

#include "api/budget.h"
#include "base/text.h"
#include "ledger/dropping.h"

/* How far back a Budget outside the operator's namespace can hold lines. */
enum { TENANTS_REACH = 400 * DAY };

void pruning_begin(Pruning *pruning, const Settings *settings)
{
    *pruning = (Pruning){.sweeping = settings->keep_lines > 0};
}

static HourRanges find_spared(const Billing *billing, KubeInformer *budgets)
{
    HourRanges spared = {0};
    AUTO(kube_objects_done) KubeObjects objects = kube_informer_list(budgets);
    ARRAY_FOREACH (object, &objects) {
        AUTO(arena_done) Arena arena = {0};
        const Budget *budget = budget_decode((*object)->json, "UTC", &arena);
        if (budget->problem.message || !budget_counts_lines(budget))
            continue;
        /* A day either way, for the model's zone. */
        HourRange range =
            budget->months
                ? (HourRange){month_first_hour(NULL, budget_first_month(budget, month_at(NULL, billing->now - DAY))),
                              INT64_MAX - DAY}
                : (HourRange){budget->from, budget->to};
        range = (HourRange){range.from - FORECAST_REACH - DAY, range.to + DAY};
        if (!text_equal(budget->namespace, billing->settings->namespace) && range.from < billing->now - TENANTS_REACH)
            range.from = billing->now - TENANTS_REACH;
        *ARRAY_PUSH(&spared) = range;
    }
    return spared;
}

/* The first stretch of the range that none of the spared ones touches. */
static HourRange first_unspared(HourRange range, const HourRanges *spared)
{
    for (bool moved = true; moved;) {
        moved = false;
        ARRAY_FOREACH (other, spared) {
            if (other->from <= range.from && range.from < other->to) {
                range.from = other->to;
                moved = true;
            }
        }
    }
    ARRAY_FOREACH (other, spared)
        range.to = other->from > range.from && other->from < range.to ? other->from : range.to;
    return range;
}

int pruning_step(Pruning *pruning, const Billing *billing, KubeInformer *budgets, Error *error)
{
    AUTO(array_done) HourRanges spared = find_spared(billing, budgets);
    const int64_t end = hour_of(billing->now - billing->settings->keep_lines);
    const HourRange range = first_unspared((HourRange){pruning->from, end}, &spared);
    ledger_begin(billing->ledger, LEDGER_WRITE);
    if (range.from < range.to)
        pruning->from = ledger_drop_lines(billing->ledger, billing->settings->cluster_name, range);
    else
        pruning->sweeping = ledger_drop_names(billing->ledger);
    return ledger_end(billing->ledger, error);
}
