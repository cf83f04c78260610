#include "report/fact.h"

#include <string.h>

#include "base/text.h"
#include "base/zone.h"
#include "billing/price/price.h"

/* Past this they are parsed afresh, so that memory does not grow with the range. */
enum { PARSED_LIMIT = 20000 };

static void parsed_objects_done(ParsedObjects *parsed)
{
    map_done(&parsed->by_text);
    arena_done(&parsed->arena);
}

void parsed_accounts_done(ParsedAccounts *parsed)
{
    parsed_objects_done(&parsed->labels);
    parsed_objects_done(&parsed->dimensions);
}

static const Pairs *pairs_of(ParsedObjects *parsed, const char *text)
{
    MapEntry *entry = map_entry(&parsed->by_text, text_or(text, ""));
    if (!entry->value) {
        Pairs *pairs = entry->value = arena_alloc(&parsed->arena, 1, sizeof *pairs);
        *pairs = json_parse_pairs(entry->key, &parsed->arena);
    }
    return entry->value;
}

Fact fact_of_hour(const Hour *hour, const Terms *terms, MeterType type, ParsedAccounts *parsed)
{
    if (parsed && map_count(&parsed->dimensions.by_text) > PARSED_LIMIT)
        parsed_objects_done(&parsed->dimensions);
    Date date = zone_date(terms->time_zone, hour->id.start);
    return (Fact){.hour = hour,
                  .terms = terms,
                  .type = type,
                  .parsed = parsed,
                  .date = date,
                  .hour_text = timestamp_format(hour->id.start),
                  .day_text = date_format(date),
                  .month_text = date_format_month(date)};
}

/* The value lasts until another account's is asked for: one hour alone may have labels for each of its lines. */
static const char *fact_label(const Fact *fact, const char *name)
{
    ParsedObjects *parsed = &fact->parsed->labels;
    const char *labels = fact->subtotal->account.labels;
    if (map_count(&parsed->by_text) > PARSED_LIMIT && !map_has(&parsed->by_text, labels))
        parsed_objects_done(parsed);
    return text_or(pairs_get(pairs_of(parsed, labels), name), "");
}

const Pairs *fact_dimensions(const Fact *fact)
{
    return pairs_of(&fact->parsed->dimensions, fact->subtotal->account.dimensions);
}

static const char *fact_dimension(const Fact *fact, const char *name)
{
    return text_or(pairs_get(fact_dimensions(fact), name), "");
}

const char *fact_value(Fact *fact, const Column *column)
{
    const Attributes *attributes = fact->line ? fact->line->attributes : NULL;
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
        return fact_label(fact, column_key(column));
    case COLUMN_DIMENSION:
        return fact_dimension(fact, column_key(column));
    case COLUMN_NAME:
        return fact->line ? fact->line->name : "";
    case COLUMN_POD:
        return attributes ? attributes->pod : "";
    case COLUMN_NODE:
        return attributes ? attributes->node : "";
    case COLUMN_DEVICE:
        return attributes ? attributes->device : "";
    case COLUMN_WORKLOAD:
        return attributes ? attributes->workload : "";
    }
    return "";
}

/* An omission of a whole model names no item or method. */
static bool stands_for_all(const Fact *fact, ColumnKind kind)
{
    return (kind == COLUMN_ITEM || kind == COLUMN_METHOD) && !*fact->hour->item;
}

bool fact_passes(Fact *fact, const ReportQuery *query, ColumnKind first, ColumnKind last)
{
    ARRAY_FOREACH (condition, &query->where)
        if (condition->column.kind >= first && condition->column.kind <= last &&
            !stands_for_all(fact, condition->column.kind) &&
            !condition_admits(condition, fact_value(fact, &condition->column)))
            return false;
    return true;
}

const Totals *fact_totals(const Fact *fact)
{
    return fact->line ? &fact->line->totals : &fact->subtotal->totals;
}

int fact_efficiency(const Fact *fact, Efficiency *efficiency, Error *error)
{
    const StoredLine *line = fact->line;
    size_t steps = strlen(fact->hour->result.coverage.steps);
    *efficiency = line && !line->dropped ? (Efficiency){0} : fact->subtotal->efficiency;
    if (!line || !line->used || !steps)
        return 0;
    return line_efficiency(fact->type, HOUR / (int64_t)steps, fact->terms->divisor, line->sum, *line->used,
                           line->totals.amount, efficiency, error);
}

EfficiencyText efficiency_format(const Efficiency *efficiency)
{
    EfficiencyText text = {0};
    Decimal ratio;
    if (efficiency->read)
        text = (EfficiencyText){.used = decimal_format(efficiency->used), .wasted = decimal_format(efficiency->wasted)};
    if (efficiency_ratio(efficiency, &ratio))
        text.ratio = decimal_format(ratio);
    return text;
}

void headings_add_efficiency(Headings *headings)
{
    *ARRAY_PUSH(headings) = (Heading){"used", true};
    *ARRAY_PUSH(headings) = (Heading){"efficiency", true};
    *ARRAY_PUSH(headings) = (Heading){"wasted", true};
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
    ARRAY_FOREACH (dimension, &override->dimensions)
        buffer_printf(out, " dim:%s=%s,", dimension->name, fact_dimension(fact, dimension->name));
    if (override->clusters.count)
        buffer_printf(out, " cluster=%s,", fact->terms->cluster);
    if (override->days)
        buffer_printf(out, " day=%s,", DAY_NAMES[zone_week_time(fact->terms->time_zone, fact->hour->id.start).weekday]);
    if (override->from_hour != override->to_hour)
        buffer_printf(out, " hours=%02d-%02d,", override->from_hour, override->to_hour);
    if (override->projects.count)
        buffer_printf(out, " project=%s,", fact->subtotal->account.project);
    if (override->namespaces.count)
        buffer_printf(out, " namespace=%s,", fact->subtotal->account.namespace);
    buffer_truncate(out, out->length > start ? out->length - 1 : start);
}
