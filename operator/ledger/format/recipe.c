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
    json_set_string(json, "mappers.pod", text_or(recipe->mappers.pod, ""));
    json_set_string(json, "mappers.device", text_or(recipe->mappers.device, ""));
    json_set_string(json, "mappers.node", text_or(recipe->mappers.node, ""));
    json_set_string(json, "capacity.query", text_or(recipe->capacity.query, ""));
    json_set_string(json, "capacity.by", text_or(recipe->capacity.by, ""));
    json_set_string(json, "used", text_or(recipe->used, ""));
    json_set(json, "keys", json_from_strings(&recipe->keys));
    json_set_string(json, "type", recipe->type == METER_GAUGE ? "Gauge" : "Increase");
    json_set_string(json, "combine", recipe->combine == COMBINE_MAX ? "Max" : "Sum");
    json_set_integer(json, "step", recipe->step);
    json_set(json, "records", json_from_pairs(&recipe->records));
    if (!text_empty(recipe->endpoint.url))
        json_set(json, "prometheus", endpoint_encode(&recipe->endpoint));
    return json_print_to(json, arena);
}

static const char *copy_of(const cJSON *json, const char *path, Arena *arena)
{
    return arena_strdup(arena, json_string(json, path));
}

static MappedQuery query_decode(const cJSON *json, Arena *arena)
{
    return (MappedQuery){copy_of(json, "query", arena),
                         {.name = copy_of(json, "mappers.name", arena),
                          .namespace = copy_of(json, "mappers.namespace", arena),
                          .cluster = copy_of(json, "mappers.cluster", arena),
                          .project = copy_of(json, "mappers.project", arena)}};
}

int recipe_decode(const char *text, Arena *arena, Recipe *recipe, Error *error)
{
    AUTO(json_freep) cJSON *json = document_parse(text, RECIPE_VERSION, error);
    if (!json)
        return -1;
    Recipe result = {.usage = query_decode(json_member(json, "usage"), arena),
                     .labels = query_decode(json_member(json, "labels"), arena),
                     .coverage = copy_of(json, "coverage", arena),
                     .gaps = copy_of(json, "gaps", arena),
                     .selector = copy_of(json, "selector", arena),
                     .mappers = {copy_of(json, "mappers.pod", arena), copy_of(json, "mappers.device", arena),
                                 copy_of(json, "mappers.node", arena)},
                     .capacity = {copy_of(json, "capacity.query", arena), copy_of(json, "capacity.by", arena)},
                     .used = copy_of(json, "used", arena),
                     .keys = json_to_strings(json_member(json, "keys"), arena),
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
