#include "ledger/format/terms.h"

#include "base/text.h"
#include "ledger/format/document.h"

enum { TERMS_VERSION = 2 };

const char *terms_encode(const Terms *terms, Arena *arena)
{
    AUTO(json_freep) cJSON *json = document_new(TERMS_VERSION);
    json_set_string(json, "currency", terms->currency);
    json_set_string(json, "timeZone", terms->time_zone);
    json_set_string(json, "unit", terms->unit);
    json_set_integer(json, "divisor", terms->divisor);
    json_set_integer(json, "minimumDuration", terms->minimum_duration);
    json_set(json, "tariff", tariff_encode(&terms->tariff));
    if (!text_empty(terms->cluster))
        json_set_string(json, "cluster", terms->cluster);
    if (terms->dimensions.count)
        json_set(json, "dimensions", dimensions_encode(&terms->dimensions));
    if (!text_empty(terms->service_category))
        json_set_string(json, "serviceCategory", terms->service_category);
    if (terms->idle)
        cJSON_AddTrueToObject(json, "idle");
    if (terms->efficiency)
        cJSON_AddTrueToObject(json, "efficiency");
    return json_print_to(json, arena);
}

int terms_decode(const char *text, Arena *arena, Terms *terms, Error *error)
{
    AUTO(json_freep) cJSON *json = document_parse(text, TERMS_VERSION, error);
    if (!json)
        return -1;
    Terms result = {.currency = arena_strdup(arena, json_string(json, "currency")),
                    .time_zone = arena_strdup(arena, json_string(json, "timeZone")),
                    .unit = arena_strdup(arena, json_string(json, "unit")),
                    .divisor = json_integer(json, "divisor", 0),
                    .minimum_duration = json_integer(json, "minimumDuration", 0),
                    .cluster = arena_strdup(arena, json_string(json, "cluster")),
                    .service_category = arena_strdup(arena, json_string(json, "serviceCategory")),
                    .idle = json_true(json, "idle"),
                    .efficiency = json_true(json, "efficiency")};
    if (tariff_decode(json_member(json, "tariff"), arena, &result.tariff, error) < 0 ||
        dimensions_decode(json_member(json, "dimensions"), arena, &result.dimensions, error) < 0)
        return error_wrap(error, "stored terms are malformed");
    *terms = result;
    return 0;
}
