#include "billing/price/price.h"

#include <string.h>

#include "base/timestamp.h"

int plain_quantity(MeterType type, int64_t step, int64_t divisor, Decimal sum, Decimal *quantity, Error *error)
{
    return decimal_scale(sum, type == METER_GAUGE ? step : HOUR, (DecimalUnits)HOUR * divisor, QUANTITY_PLACES,
                         quantity, error);
}

bool efficiency_ratio(const Efficiency *efficiency, Decimal *ratio)
{
    return efficiency->read && efficiency->held.units > 0 &&
           decimal_scale(efficiency->used, decimal_from_integer(1).units, efficiency->held.units, EFFICIENCY_PLACES,
                         ratio, &(Error){0}) == 0;
}

int line_efficiency(MeterType type, int64_t step, int64_t divisor, Decimal sum, Decimal used, Decimal amount,
                    Efficiency *efficiency, Error *error)
{
    Efficiency line = {.read = true};
    Decimal ratio, one = decimal_from_integer(1);
    if (plain_quantity(type, step, divisor, used, &line.used, error) < 0 ||
        plain_quantity(type, step, divisor, sum, &line.held, error) < 0)
        return -1;
    if (efficiency_ratio(&line, &ratio) && decimal_compare(ratio, one) < 0 &&
        decimal_multiply(amount, (Decimal){one.units - ratio.units}, AMOUNT_PLACES, &line.wasted, error) < 0)
        return -1;
    *efficiency = line;
    return 0;
}

/* Gauge: mean × max(time seen, minimum) ÷ 1 h ÷ divisor. Increase: sum ÷ divisor. One division, so one rounding. */
static int quantity_of(const Terms *terms, const Usage *usage, const Resource *resource, Decimal *quantity,
                       Error *error)
{
    if (usage->type == METER_INCREASE || account_is_idle(&resource->account))
        return plain_quantity(usage->type, usage->step, terms->divisor, resource->sum, quantity, error);
    int64_t seen = resource->points * usage->step;
    return decimal_scale(resource->sum, seen > terms->minimum_duration ? seen : terms->minimum_duration,
                         (DecimalUnits)resource->points * HOUR * terms->divisor, QUANTITY_PLACES, quantity, error);
}

static Subtotal *subtotal_for(Charges *charges, const Terms *terms, const Account *account, WeekTime time)
{
    const Tariff *tariff = &terms->tariff;
    Subtotal *last = charges->subtotals.count ? &charges->subtotals.items[charges->subtotals.count - 1] : NULL;
    if (last && account_compare(&last->account, account) == 0)
        return last;
    int override = terms_match(terms, account, time);
    last = ARRAY_PUSH(&charges->subtotals);
    *last = (Subtotal){.price = override == NO_OVERRIDE ? tariff->price : tariff->overrides.items[override].price,
                       .account = *account,
                       .override = override};
    return last;
}

static int add_efficiency(const Terms *terms, const Usage *usage, const Resource *resource, Decimal amount,
                          Subtotal *subtotal, Error *error)
{
    Efficiency line;
    if (!resource->used)
        return 0;
    if (line_efficiency(usage->type, usage->step, terms->divisor, resource->sum, *resource->used, amount, &line,
                        error) < 0)
        return -1;
    return efficiency_add(&subtotal->efficiency, &line, error);
}

int price_usage(const Terms *terms, const Usage *usage, Charges *charges, Error *error)
{
    AUTO(charges_done) Charges result = {0};
    const WeekTime time = zone_week_time(terms->time_zone, usage->start);
    ARRAY_FOREACH (resource, &usage->resources) {
        Subtotal *subtotal = subtotal_for(&result, terms, &resource->account, time);
        Totals *line = ARRAY_PUSH(&result.lines);
        subtotal->resources++;
        if (quantity_of(terms, usage, resource, &line->quantity, error) < 0 ||
            decimal_multiply(line->quantity, subtotal->price, AMOUNT_PLACES, &line->amount, error) < 0 ||
            totals_add(&subtotal->totals, line, error) < 0 || totals_add(&result.totals, line, error) < 0 ||
            add_efficiency(terms, usage, resource, line->amount, subtotal, error) < 0)
            return error_wrap(error, "pricing resource %.200s", resource->name);
    }
    *charges = result;
    result = (Charges){0};
    return 0;
}
