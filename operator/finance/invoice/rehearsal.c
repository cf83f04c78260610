#include "finance/invoice/rehearsal.h"

#include "base/text.h"
#include "finance/invoice/closed.h"
#include "finance/invoice/stored.h"
#include "finance/rating/rate.h"
#include "finance/rating/review.h"

/* One month of one model. */
typedef struct {
    const char *model;
    const Period *period; /* or NULL */
    Deal deals[SIDES];
    MonthUsage usages[SIDES];
    int64_t hour; /* the one that is being added to, or 0 */
} Trial;

static const Period *stored_period(Rehearsal *rehearsal, const char *model, YearMonth month)
{
    if (!rehearsal->has_periods)
        rehearsal->periods = ledger_periods(rehearsal->ledger, &rehearsal->arena);
    rehearsal->has_periods = true;
    return series_period(&rehearsal->periods, text_or(series_closed_by(&rehearsal->periods, model), model), month);
}

static bool is_given(const Rehearsal *rehearsal, const char *name)
{
    ARRAY_FOREACH (object, rehearsal->contracts)
        if (text_equal(json_string(*object, "metadata.name"), name))
            return true;
    return false;
}

/* The stored ones that stay, and then those of the files. */
static int choose_contracts(Rehearsal *rehearsal, const Trial *trial, const CostModel *model, Contracts *chosen,
                            Error *error)
{
    const Deal *stored = &trial->deals[SIDE_BILLED];
    Arena *arena = &rehearsal->arena;
    ARRAY_FOREACH (contract, &stored->contracts)
        if (!is_given(rehearsal, (*contract)->name))
            *ARRAY_PUSH(chosen) = *contract;
    ARRAY_FOREACH (object, rehearsal->contracts)
        if (text_equal(json_string(*object, "spec.model"), trial->model))
            *ARRAY_PUSH(chosen) = contract_decode(*object, stored->time_zone, arena);

    Review review = {model, &rehearsal->proposal->items, .first_open = stored->month};
    AUTO(array_done) Findings doubts = contracts_review(&review, chosen, arena);
    ARRAY_FOREACH (doubt, &doubts)
        if (doubt->problem.message && is_given(rehearsal, doubt->contract->name))
            map_entry(&rehearsal->warnings, arena_printf(arena, "Contract %s, as far as the files tell: %s",
                                                         doubt->contract->name, doubt->problem.message));
    review.any_item = true;
    AUTO(array_done) Findings findings = contracts_review(&review, chosen, arena);
    const Finding *finding = findings_obstacle(&findings, stored->month);
    if (finding)
        return error_set(error, ERROR_INVALID, "Contract %s: %s", finding->contract->name, finding->problem.message);
    return 0;
}

/* Without its model in the files, the methods that a Contract may name are those that the month knows. */
static CostModel model_of_deal(const char *name, const Deal *deal, Arena *arena)
{
    CostModel model = {.name = name, .currency = deal->currency, .invoicing = deal->invoicing};
    model.prices.items = arena_alloc(arena, deal->names.count + 1, sizeof(Price));
    ARRAY_FOREACH (key, &deal->names) {
        Price *price = &model.prices.items[model.prices.count++];
        deal_name_method(deal, key->name, &price->item, &price->method, arena);
    }
    return model;
}

static int open_trial(Rehearsal *rehearsal, Trial *trial, const CostModel *given, const Fact *fact, Error *error)
{
    const YearMonth month = month_of(fact->date);
    Arena *arena = &rehearsal->arena;
    Deal *before = &trial->deals[SIDE_BILLED];
    if (trial->period) {
        period_read_deal(rehearsal->ledger, trial->period, before);
        if (ledger_failed(rehearsal->ledger))
            return 0;
    } else {
        Invoicing plain = given->invoicing;
        plain.rules = plain.by == BY_DIMENSION   ? arena_printf(arena, "{\"by\":\"dim:%s\"}", plain.dimension)
                      : plain.by == BY_NAMESPACE ? "{\"by\":\"namespace\"}"
                                                 : "{}";
        const DealParts parts = {fact->terms->currency, fact->terms->time_zone, &plain, &(Contracts){0}, &(Pairs){0}};
        if (deal_decode(deal_encode(&parts, month, arena), month, before, error) < 0)
            return -1;
    }

    const CostModel stored = model_of_deal(trial->model, before, arena), *model = given ? given : &stored;
    AUTO(array_done) Contracts contracts = {0};
    const DealParts parts = {model->currency, before->time_zone, &model->invoicing, &contracts, &before->names};
    if (choose_contracts(rehearsal, trial, model, &contracts, error) < 0)
        return -1;
    return deal_decode(deal_encode(&parts, month, arena), month, &trial->deals[SIDE_PREVIEW], error);
}

/* NULL if the month is not invoiced, or the files say nothing of it. */
static int find_trial(Rehearsal *rehearsal, const char *model, const Fact *fact, Trial **found, Error *error)
{
    buffer_truncate(&rehearsal->key, 0);
    buffer_printf(&rehearsal->key, "%s %s", model, fact->month_text.text);
    bool known = map_has(&rehearsal->months, rehearsal->key.data);
    MapEntry *entry = map_entry(&rehearsal->months, rehearsal->key.data);
    *found = entry->value;
    if (known)
        return 0;

    const CostModel *given = model_named(&rehearsal->proposal->models, model);
    const Period *period = stored_period(rehearsal, model, month_of(fact->date));
    bool mentioned = false;
    ARRAY_FOREACH (object, rehearsal->contracts)
        mentioned |= text_equal(json_string(*object, "spec.model"), model);
    if (given ? !given->invoicing.enabled : !(mentioned && period))
        return 0;
    Trial *trial = *found = entry->value = arena_alloc(&rehearsal->arena, 1, sizeof *trial);
    *trial = (Trial){arena_strdup(&rehearsal->arena, model), period,
                     .usages = {{.deal = &trial->deals[SIDE_BILLED]}, {.deal = &trial->deals[SIDE_PREVIEW]}}};
    return open_trial(rehearsal, trial, given, fact, error);
}

static int add(void *context, Side side, const char *model, const Fact *fact, Totals totals, Error *error)
{
    Rehearsal *rehearsal = context;
    Trial *trial;
    if (find_trial(rehearsal, model, fact, &trial, error) < 0) {
        rehearsal->failure = *error;
        return -1;
    }
    if (!trial || ledger_failed(rehearsal->ledger))
        return 0;
    for (Side each = 0; trial->hour != fact->hour->id.start && each < SIDES; each++) {
        month_usage_end_hour(&trial->usages[each]);
        month_usage_begin_hour(&trial->usages[each], fact->hour->id.start, PUT_IN);
    }
    trial->hour = fact->hour->id.start;

    AUTO(arena_done) Arena arena = {0};
    Charge charge = {fact->hour->item,         fact->hour->method,    fact->terms->unit,
                     &fact->subtotal->account, fact->subtotal->price, totals};
    deal_name_method(&trial->deals[side], fact->hour->id.key, &charge.item, &charge.method, &arena);
    return month_usage_add(&trial->usages[side], &charge, error);
}

PreviewObserver rehearsal_observer(Rehearsal *rehearsal)
{
    return (PreviewObserver){add, rehearsal};
}

/* Both sides of a model begin with what was issued before its first month, and again before its first open one. */
typedef struct {
    History issued, sides[SIDES];
} Past;

static void past_done(Past *past)
{
    history_done(&past->issued);
    history_done(&past->sides[SIDE_BILLED]);
    history_done(&past->sides[SIDE_PREVIEW]);
    *past = (Past){0};
}

static bool is_first_open(const Rehearsal *rehearsal, const Period *period)
{
    ARRAY_FOREACH (other, &rehearsal->periods)
        if (period && !other->closed && text_equal(other->series, period->series))
            return other == period;
    return false;
}

static int recall(Rehearsal *rehearsal, const Trial *trial, Past *past, Error *error)
{
    past_done(past);
    past->sides[SIDE_BILLED].earlier = past->sides[SIDE_PREVIEW].earlier = &past->issued;
    ledger_begin(rehearsal->ledger, LEDGER_READ);
    ARRAY_FOREACH (period, &rehearsal->periods)
        if (trial->period && period->closed && period->month < trial->period->month &&
            text_equal(period->series, trial->period->series))
            history_read_period(&past->issued, rehearsal->ledger, period);
    return ledger_end(rehearsal->ledger, error);
}

static int compare_side(Trial *trial, Side side, bool first_open, History *history, Comparison *comparison,
                        Error *error)
{
    const Deal *deal = &trial->deals[side];
    const Carry carry = {deal, &deal->contracts, history, first_open ? &(Changes){0} : NULL};
    const TimeText month = month_format(deal->month);
    AUTO(invoices_done) Invoices invoices = {0};
    month_usage_end_hour(&trial->usages[side]);
    if (invoices_rate(&trial->usages[side], &invoices, error) < 0 || invoices_carry(&carry, &invoices, error) < 0)
        return -1;
    MAP_FOREACH (entry, &invoices.by_payer) {
        Decimal total;
        const Strings cells = {(const char *[]){month.text, entry->key}, .count = 2};
        if (invoice_sum(entry->value, LINE_CREDIT, &total, error) < 0 ||
            history_add(history, entry->value, deal, error) < 0 ||
            comparison_add(comparison, side, &cells, deal->currency, total, error) < 0)
            return -1;
    }
    return 0;
}

static void warn(const Rehearsal *rehearsal, const ReportQuery *query, const Map *models, Comparison *charges)
{
    MAP_FOREACH (warning, &rehearsal->warnings)
        comparison_warn(charges, "%s", warning->key);
    ARRAY_FOREACH (object, rehearsal->contracts)
        if (!map_has(models, json_string(*object, "spec.model")))
            comparison_warn(charges,
                            "Contract %s has no effect: the range has no invoiced usage of CostModel %s; give that "
                            "too, with spec.invoicing",
                            json_string(*object, "metadata.name"), json_string(*object, "spec.model"));
    MAP_FOREACH (entry, &rehearsal->months) {
        const Trial *trial = entry->value;
        if (!trial)
            continue;
        const Deal *deal = trial->deals;
        if (trial->period && trial->period->closed)
            comparison_warn(
                charges,
                "%s is closed, so its invoices stay as they are; only a change of its usage or prices would be carried",
                month_format(deal->month).text);
        int64_t first = date_in_utc(month_first_day(deal->month)), next = date_in_utc(month_first_day(deal->month + 1));
        if (query->where.count || query->from.moment > (query->from.local ? first : deal->start) ||
            (query->to.moment && query->to.moment < (query->to.local ? next : deal->end)))
            comparison_warn(charges, "the payers' totals have only the usage that was selected, but whole months of "
                                     "reservations, fees and minimums");
    }
}

int rehearsal_finish(Rehearsal *rehearsal, const ReportQuery *query, Comparison *charges, Comparison *invoices,
                     Error *error)
{
    *ARRAY_PUSH(&invoices->columns) = "month";
    *ARRAY_PUSH(&invoices->columns) = "payer";
    AUTO(map_done_values) Map pasts = {0};
    int result = 0;
    MAP_FOREACH (entry, &rehearsal->months) {
        Trial *trial = entry->value;
        if (!trial || result < 0)
            continue;
        Past *past = map_value(&pasts, trial->model, sizeof *past);
        const bool first_open = is_first_open(rehearsal, trial->period);
        if (first_open || !past->sides->earlier)
            result = recall(rehearsal, trial, past, error);
        for (Side side = 0; result == 0 && side < SIDES; side++)
            result = compare_side(trial, side, first_open, &past->sides[side], invoices, error);
    }
    MAP_FOREACH (entry, &pasts)
        past_done(entry->value);
    warn(rehearsal, query, &pasts, charges);
    return result;
}

void rehearsal_done(Rehearsal *rehearsal)
{
    MAP_FOREACH (entry, &rehearsal->months)
        for (Side side = 0; entry->value && side < SIDES; side++) {
            month_usage_done(&((Trial *)entry->value)->usages[side]);
            deal_done(&((Trial *)entry->value)->deals[side]);
        }
    map_done(&rehearsal->months);
    map_done(&rehearsal->warnings);
    array_done(&rehearsal->periods);
    buffer_done(&rehearsal->key);
    arena_done(&rehearsal->arena);
}
