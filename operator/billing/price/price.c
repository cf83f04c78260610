#include "billing/price/price.h"

#include <string.h>

#include "base/timestamp.h"

static bool override_matches(const Override *override, const Account *account, const cJSON *labels)
{
    if (override->projects.count && !strings_contain(&override->projects, account->project))
        return false;
    if (override->namespaces.count && !strings_contain(&override->namespaces, account->namespace))
        return false;
    /* As in Prometheus, an absent label is an empty one. */
    ARRAY_FOREACH (label, &override->labels) {
        const char *value = cJSON_GetStringValue(json_member(labels, label->name));
        if (!strings_contain(&label->values, value ? value : ""))
            return false;
    }
    return true;
}

int tariff_match(const Tariff *tariff, const Account *account)
{
    Error ignored;
    AUTO(json_freep)
    cJSON *labels = tariff_needs_labels(tariff) ? json_parse(account->labels, strlen(account->labels), &ignored) : NULL;
    ARRAY_FOREACH (override, &tariff->overrides)
        if (override_matches(override, account, labels))
            return (int)(override - tariff->overrides.items);
    return NO_OVERRIDE;
}

bool tariff_needs_labels(const Tariff *tariff)
{
    ARRAY_FOREACH (override, &tariff->overrides)
        if (override->labels.count)
            return true;
    return false;
}

static void describe_part(const char *name, const Strings *values, size_t start, Buffer *out)
{
    if (!values->count)
        return;
    buffer_printf(out, "%s%s in (", out->length > start ? ", " : "", name);
    ARRAY_FOREACH (value, values)
        buffer_printf(out, "%s%s", value == values->items ? "" : ", ", *value);
    buffer_add_char(out, ')');
}

void override_describe(const Override *override, Buffer *out)
{
    size_t start = out->length;
    ARRAY_FOREACH (label, &override->labels)
        describe_part(label->name, &label->values, start, out);
    describe_part("project", &override->projects, start, out);
    describe_part("namespace", &override->namespaces, start, out);
}

/* Gauge: mean × max(time seen, minimum) ÷ 1 h ÷ divisor. Increase: sum ÷ divisor. One division, so one rounding. */
static int quantity_of(const Terms *terms, const Usage *usage, const Resource *resource, Decimal *quantity,
                       Error *error)
{
    if (usage->type == METER_INCREASE)
        return decimal_scale(resource->sum, 1, terms->divisor, QUANTITY_PLACES, quantity, error);
    int64_t seen = resource->points * usage->step;
    return decimal_scale(resource->sum, seen > terms->minimum_duration ? seen : terms->minimum_duration,
                         (DecimalUnits)resource->points * HOUR * terms->divisor, QUANTITY_PLACES, quantity, error);
}

static Subtotal *subtotal_for(Charges *charges, const Tariff *tariff, const Account *account)
{
    Subtotal *last = charges->subtotals.count ? &charges->subtotals.items[charges->subtotals.count - 1] : NULL;
    if (last && account_compare(&last->account, account) == 0)
        return last;
    int override = tariff_match(tariff, account);
    last = ARRAY_PUSH(&charges->subtotals);
    *last = (Subtotal){.price = override == NO_OVERRIDE ? tariff->price : tariff->overrides.items[override].price,
                       .account = *account,
                       .override = override};
    return last;
}

int price_usage(const Terms *terms, const Usage *usage, Charges *charges, Error *error)
{
    AUTO(charges_done) Charges result = {0};
    ARRAY_FOREACH (resource, &usage->resources) {
        Subtotal *subtotal = subtotal_for(&result, &terms->tariff, &resource->account);
        Totals *line = ARRAY_PUSH(&result.lines);
        subtotal->resources++;
        if (quantity_of(terms, usage, resource, &line->quantity, error) < 0 ||
            decimal_multiply(line->quantity, subtotal->price, AMOUNT_PLACES, &line->amount, error) < 0 ||
            totals_add(&subtotal->totals, line, error) < 0 || totals_add(&result.totals, line, error) < 0)
            return error_wrap(error, "pricing resource %.200s", resource->name);
    }
    *charges = result;
    result = (Charges){0};
    return 0;
}
