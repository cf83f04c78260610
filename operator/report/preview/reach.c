#include "report/preview/reach.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/zone.h"

typedef struct {
    int64_t next;      /* the hour after the last that was seen */
    int64_t unmetered; /* hours before `next` */
} Stretch;

/* The first hour of the range that a correction would bill for the price's method. */
static int64_t first_priced_hour(const Reach *reach, const CostModel *model, const Price *price)
{
    const Bound *from = &reach->query->from;
    int64_t asked = from->local ? zone_day_start(model->time_zone, zone_date(NULL, from->moment)) : from->moment;
    int64_t first = model->bill_from == UNDATED ? reach->first_hour : model->bill_from, priced = price->from;
    ARRAY_FOREACH (entry, &model->prices)
        if (entry->from < priced && text_equal(entry->item, price->item) && text_equal(entry->method, price->method))
            priced = entry->from;
    first = !reach->proposal->latest && priced > first ? priced : first;
    return hour_from(asked > first ? asked : first);
}

/* A condition on the time or the model hides hours that were metered. */
static bool sees_every_hour(const ReportQuery *query)
{
    ARRAY_FOREACH (condition, &query->where)
        if (condition->column.kind <= COLUMN_MODEL)
            return false;
    return true;
}

void reach_pass(Reach *reach, const CostModel *model, const Price *price, int64_t hour)
{
    reach->first_hour = reach->first_hour ? reach->first_hour : hour;
    if (!price || !sees_every_hour(reach->query))
        return;
    AUTO(buffer_done) Buffer method = {0};
    buffer_printf(&method, "%s: %s/%s", model->name, price->item, price->method);
    MapEntry *entry = map_entry(&reach->stretches, method.data);
    Stretch *stretch = entry->value;
    if (!stretch) {
        stretch = entry->value = xcalloc(1, sizeof *stretch);
        stretch->next = first_priced_hour(reach, model, price);
    }
    if (hour < stretch->next)
        return;
    stretch->unmetered += (hour - stretch->next) / HOUR;
    stretch->next = hour + HOUR;
}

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

static void explain_price(const Reach *reach, const CostModel *model, const Price *price, Comparison *comparison)
{
    const Proposal *proposal = reach->proposal;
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

void reach_explain(const Reach *reach, Comparison *comparison)
{
    if (!reach->last_hour) {
        comparison_warn(comparison, "the range has no stored usage on the clusters of these CostModels");
        return;
    }
    ARRAY_FOREACH (model, &reach->proposal->models)
        ARRAY_FOREACH (price, &(*model)->prices)
            if (report_query_admits(reach->query, COLUMN_ITEM, price->item) &&
                report_query_admits(reach->query, COLUMN_METHOD, price->method))
                explain_price(reach, *model, price, comparison);
    MAP_FOREACH (entry, &reach->stretches) {
        const Stretch *stretch = entry->value;
        int64_t since = (reach->last_hour + HOUR - stretch->next) / HOUR;
        int64_t hours = stretch->unmetered + (since > 0 ? since : 0);
        if (hours)
            comparison_warn(comparison,
                            "%s was not metered in %" PRId64
                            " of the hours that it has a price for; a correction would "
                            "bill those too, beyond these amounts",
                            entry->key, hours);
    }
}

void reach_done(Reach *reach)
{
    map_done(&reach->fields);
    map_done_values(&reach->stretches);
}
