#include "billing/hours/prune.h"

#include <inttypes.h>

#include "api/budget.h"
#include "base/log.h"
#include "base/text.h"
#include "ledger/dropping.h"

/* How far back a Budget outside the operator's namespace can hold lines. */
enum { TENANTS_REACH = 400 * DAY };

/* One that is wrong for the moment keeps the period that its status has. */
static HourRange period_of(const Budget *budget, const cJSON *object, int64_t now)
{
    HourRange period = {budget->from, budget->to};
    if (budget->problem.message) {
        (void)timestamp_parse(json_string(object, "status.from"), &period.from, &(Error){0});
        (void)timestamp_parse(json_string(object, "status.to"), &period.to, &(Error){0});
    } else if (budget->months) {
        period = (HourRange){month_first_hour(NULL, budget_first_month(budget, month_at(NULL, now - DAY))), now};
    }
    return period;
}

/* `farthest` names the Budget that reaches farthest back, if any reaches before `end`. */
static HourRanges find_spared(const Billing *billing, KubeInformer *budgets, int64_t end, Buffer *farthest)
{
    HourRanges spared = {0};
    AUTO(kube_objects_done) KubeObjects objects = kube_informer_list(budgets);
    ARRAY_FOREACH (object, &objects) {
        AUTO(arena_done) Arena arena = {0};
        const Budget *budget = budget_decode((*object)->json, "UTC", &arena);
        if (!budget_counts_lines(budget))
            continue;
        /* A day either way, for the model's zone. */
        HourRange range = period_of(budget, (*object)->json, billing->now);
        range = (HourRange){range.from - FORECAST_REACH - DAY, range.to + DAY};
        const int64_t earliest = billing->now - billing->now % DAY - TENANTS_REACH;
        if (!text_equal(budget->namespace, billing->settings->namespace) && range.from < earliest)
            range.from = earliest;
        *ARRAY_PUSH(&spared) = range;
        if (range.from < end) {
            end = range.from;
            buffer_truncate(farthest, 0);
            buffer_printf(farthest, "%s/%s, from %s", budget->namespace, budget->name, timestamp_format(end).text);
        }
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

/* Returns whether the spared ranges have changed. */
static bool go_back_for_changes(Pruning *pruning, Ledger *ledger, const HourRanges *spared)
{
    AUTO(array_done) HourRanges changed = ledger_changes(ledger, &pruning->cursor);
    int64_t sum = 0;
    ARRAY_FOREACH (range, spared)
        sum += range->from + range->to / DAY;
    if (changed.count && changed.items->from < pruning->from)
        pruning->from = changed.items->from;
    if (sum == pruning->spared)
        return false;
    pruning->from = 0;
    pruning->spared = sum;
    return true;
}

int pruning_step(Pruning *pruning, const Billing *billing, KubeInformer *budgets, Error *error)
{
    const int64_t end = hour_of(billing->now - billing->settings->keep_lines);
    AUTO(buffer_done) Buffer farthest = {0};
    AUTO(array_done) HourRanges spared = find_spared(billing, budgets, end, &farthest);
    ledger_begin(billing->ledger, LEDGER_WRITE);
    if (go_back_for_changes(pruning, billing->ledger, &spared) && farthest.length)
        log_info("--keep-lines spares the lines that Budgets count; the earliest are those of %s", farthest.data);
    const HourRange range = first_unspared((HourRange){pruning->from, end}, &spared);
    if (range.from < range.to)
        pruning->from = ledger_drop_lines(billing->ledger, billing->settings->cluster_name, range, &pruning->dropped);
    else
        pruning->sweeping = ledger_drop_names(billing->ledger);
    if (ledger_end(billing->ledger, error) < 0)
        return -1;
    if (!pruning->sweeping && pruning->dropped)
        log_info("dropped the lines of %" PRId64 " hours before %s, counting each method and cluster", pruning->dropped,
                 timestamp_format(end).text);
    pruning->dropped = pruning->sweeping ? pruning->dropped : 0;
    return 0;
}
