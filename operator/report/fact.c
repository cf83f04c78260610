#include "report/fact.h"

#include <string.h>

#include "base/text.h"
#include "base/zone.h"

Fact fact_of_hour(const Hour *hour, const Terms *terms, MeterType type)
{
    Date date = zone_date(terms->time_zone, hour->id.start);
    return (Fact){.hour = hour,
                  .terms = terms,
                  .type = type,
                  .date = date,
                  .hour_text = timestamp_format(hour->id.start),
                  .day_text = date_format(date),
                  .month_text = date_format_month(date)};
}

const char *fact_label(Fact *fact, const char *name)
{
    const char *labels = fact->subtotal->account.labels;
    Error ignored;
    fact->labels = fact->labels ? fact->labels : json_parse(labels, strlen(labels), &ignored);
    return text_or(cJSON_GetStringValue(json_member(fact->labels, name)), "");
}

const char *fact_value(Fact *fact, const Column *column)
{
    switch (column->kind) {
    case COLUMN_MONTH:
        return fact->month_text.text;
    case COLUMN_DAY:
        return fact->day_text.text;
    case COLUMN_HOUR:
        return fact->hour_text.text;
    case COLUMN_MODEL:
        return fact->hour->model;
    case COLUMN_CLUSTER:
        return fact->hour->id.cluster;
    case COLUMN_ITEM:
        return fact->hour->item;
    case COLUMN_METHOD:
        return fact->hour->method;
    case COLUMN_PROJECT:
        return fact->subtotal->account.project;
    case COLUMN_NAMESPACE:
        return fact->subtotal->account.namespace;
    case COLUMN_PRICE:
        if (!*fact->price_text.text)
            fact->price_text = decimal_format(fact->subtotal->price);
        return fact->price_text.text;
    case COLUMN_LABEL:
        return fact_label(fact, column_label(column));
    case COLUMN_NAME:
        return fact->line->name;
    }
    return "";
}

const Totals *fact_totals(const Fact *fact)
{
    return fact->line ? &fact->line->totals : &fact->subtotal->totals;
}

void fact_describe_match(Fact *fact, Buffer *out)
{
    const Tariff *tariff = &fact->terms->tariff;
    int index = fact->subtotal->override;
    if (index < 0 || (size_t)index >= tariff->overrides.count)
        return;
    const Override *override = &tariff->overrides.items[index];
    size_t start = out->length;
    ARRAY_FOREACH (label, &override->labels)
        buffer_printf(out, " %s=%s,", label->name, fact_label(fact, label->name));
    if (override->projects.count)
        buffer_printf(out, " project=%s,", fact->subtotal->account.project);
    if (override->namespaces.count)
        buffer_printf(out, " namespace=%s,", fact->subtotal->account.namespace);
    buffer_truncate(out, out->length > start ? out->length - 1 : start);
}
