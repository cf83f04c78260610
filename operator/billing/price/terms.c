#include "billing/price/terms.h"

#include <string.h>

#include "base/text.h"

Terms terms_of(const CostModel *model, const Price *price, const Method *method)
{
    return (Terms){.currency = model->currency,
                   .time_zone = model->time_zone,
                   .unit = method->unit.en,
                   .divisor = method->divisor,
                   .minimum_duration = method->meter.minimum_duration,
                   .tariff = price->tariff};
}

const Price *price_at(const CostModel *model, const char *item, const char *method, int64_t hour)
{
    const Price *latest = NULL;
    ARRAY_FOREACH (price, &model->prices)
        if (price->from <= hour && (!latest || price->from > latest->from) && text_equal(price->item, item) &&
            text_equal(price->method, method))
            latest = price;
    return latest;
}

const char *terms_encode(const Terms *terms, Arena *arena)
{
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set_string(json, "currency", terms->currency);
    json_set_string(json, "timeZone", terms->time_zone);
    json_set_string(json, "unit", terms->unit);
    json_set_integer(json, "divisor", terms->divisor);
    json_set_integer(json, "minimumDuration", terms->minimum_duration);
    json_set(json, "tariff", tariff_encode(&terms->tariff));
    return json_print_to(json, arena);
}

int terms_decode(const char *text, Arena *arena, Terms *terms, Error *error)
{
    AUTO(json_freep) cJSON *json = json_parse(text, strlen(text), error);
    Terms result = {.currency = arena_strdup(arena, json_string(json, "currency")),
                    .time_zone = arena_strdup(arena, json_string(json, "timeZone")),
                    .unit = arena_strdup(arena, json_string(json, "unit")),
                    .divisor = json_integer(json, "divisor", 0),
                    .minimum_duration = json_integer(json, "minimumDuration", 0)};
    if (!json || tariff_decode(json_member(json, "tariff"), arena, &result.tariff, error) < 0)
        return error_wrap(error, "stored terms are malformed");
    *terms = result;
    return 0;
}

bool terms_count_in(const Terms *terms, const char *unit, int64_t divisor)
{
    return terms->divisor == divisor && text_equal(terms->unit, unit);
}
