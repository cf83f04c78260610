#include "preview/reach.h"

#include "base/timestamp.h"

static const char *field_of(const CostModel *model, const Price *price, int override, Buffer *field)
{
    buffer_truncate(field, 0);
    buffer_printf(field, "%s: spec.prices[%td]", model->name, price - model->prices.items);
    if (override != NO_OVERRIDE)
        buffer_printf(field, ".overrides[%d]", override);
    return buffer_text(field);
}

void reach_add(Reach *reach, const CostModel *model, const Price *price, const Charges *charges)
{
    AUTO(buffer_done) Buffer field = {0};
    if (charges->subtotals.count)
        map_entry(&reach->fields, field_of(model, price, NO_OVERRIDE, &field));
    ARRAY_FOREACH (subtotal, &charges->subtotals)
        if (subtotal->override != NO_OVERRIDE)
            map_entry(&reach->fields, field_of(model, price, subtotal->override, &field));
}

static void explain_overrides(const Reach *reach, const CostModel *model, const Price *price, Comparison *comparison)
{
    AUTO(buffer_done) Buffer field = {0};
    ARRAY_FOREACH (override, &price->tariff.overrides) {
        if (map_has(&reach->fields, field_of(model, price, (int)(override - price->tariff.overrides.items), &field)))
            continue;
        AUTO(buffer_done) Buffer wanted = {0};
        override_describe(override, &wanted);
        comparison_warn(comparison, "%s prices no stored usage in the range: it asks for %s", field.data,
                        buffer_text(&wanted));
    }
}

static void explain_price(const Reach *reach, const Proposal *proposal, const CostModel *model, const Price *price,
                          Comparison *comparison)
{
    AUTO(buffer_done) Buffer field = {0};
    bool superseded =
        price != price_at(model, price->item, price->method, proposal->latest ? INT64_MAX : reach->last_hour);
    if (map_has(&reach->fields, field_of(model, price, NO_OVERRIDE, &field)))
        explain_overrides(reach, model, price, comparison);
    else if (!proposal->latest && price->from > reach->last_hour)
        comparison_warn(comparison,
                        "%s (%s/%s) holds from %s, so it affects no stored hour in the range; --latest previews it as "
                        "if it had held throughout",
                        field.data, price->item, price->method, timestamp_format(price->from).text);
    else if (!superseded)
        comparison_warn(comparison,
                        "%s (%s/%s) has no stored usage in the range, so what it would cost is not in these amounts",
                        field.data, price->item, price->method);
}

void reach_explain(const Reach *reach, const Proposal *proposal, Comparison *comparison)
{
    if (!reach->last_hour) {
        comparison_warn(comparison, "the range has no stored usage on the clusters of these CostModels");
        return;
    }
    ARRAY_FOREACH (model, &proposal->models)
        ARRAY_FOREACH (price, &(*model)->prices)
            explain_price(reach, proposal, *model, price, comparison);
}

void reach_done(Reach *reach)
{
    map_done(&reach->fields);
}
