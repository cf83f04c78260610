#include "ledger/format/recipe.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/format/document.h"

enum { RECIPE_VERSION = 2 };

static cJSON *query_encode(const MappedQuery *query)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "query", query->query);
    json_set(json, "mappers", mappers_encode(&query->mappers));
    return json;
}

const char *recipe_encode(const Recipe *recipe, Arena *arena)
{
    AUTO(json_freep) cJSON *json = document_new(RECIPE_VERSION);
    json_set(json, "usage", query_encode(&recipe->usage));
    json_set(json, "labels", query_encode(&recipe->labels));
    json_set_string(json, "coverage", recipe->coverage);
    json_set_string(json, "gaps", text_or(recipe->gaps, ""));
    json_set_string(json, "selector", text_or(recipe->selector, ""));
    json_set_string(json, "type", recipe->type == METER_GAUGE ? "Gauge" : "Increase");
    json_set_string(json, "combine", recipe->combine == COMBINE_MAX ? "Max" : "Sum");
    json_set_integer(json, "step", recipe->step);
    json_set(json, "records", json_from_pairs(&recipe->records));
    if (!text_empty(recipe->endpoint.url))
        json_set(json, "prometheus", endpoint_encode(&recipe->endpoint));
    return json_print_to(json, arena);
}

static MappedQuery query_decode(const cJSON *json, Arena *arena)
{
    return (MappedQuery){arena_strdup(arena, json_string(json, "query")),
                         {.name = arena_strdup(arena, json_string(json, "mappers.name")),
                          .namespace = arena_strdup(arena, json_string(json, "mappers.namespace")),
                          .cluster = arena_strdup(arena, json_string(json, "mappers.cluster")),
                          .project = arena_strdup(arena, json_string(json, "mappers.project"))}};
}

int recipe_decode(const char *text, Arena *arena, Recipe *recipe, Error *error)
{
    AUTO(json_freep) cJSON *json = document_parse(text, RECIPE_VERSION, error);
    if (!json)
        return -1;
    Recipe result = {.usage = query_decode(json_member(json, "usage"), arena),
                     .labels = query_decode(json_member(json, "labels"), arena),
                     .coverage = arena_strdup(arena, json_string(json, "coverage")),
                     .gaps = arena_strdup(arena, json_string(json, "gaps")),
                     .selector = arena_strdup(arena, json_string(json, "selector")),
                     .type = text_equal(json_string(json, "type"), "Gauge") ? METER_GAUGE : METER_INCREASE,
                     .combine = text_equal(json_string(json, "combine"), "Max") ? COMBINE_MAX : COMBINE_SUM,
                     .step = json_integer(json, "step", 0),
                     .records = json_to_pairs(json_member(json, "records"), arena),
                     .endpoint = {.url = "", .secret = ""}};
    if (result.step <= 0 || HOUR % result.step)
        return error_set(error, ERROR_INVALID, "a stored recipe is malformed");
    const cJSON *endpoint = json_member(json, "prometheus");
    if (endpoint && endpoint_decode(endpoint, arena, &result.endpoint, error) < 0)
        return error_wrap(error, "a stored recipe is malformed");
    *recipe = result;
    return 0;
}
