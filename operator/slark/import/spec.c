#include "slark/import/spec.h"

#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

#define DEFAULT_STEP "5m"

/* "$(" has no escape, but the value of a parameter is not searched again: "$(dollar)(" gives "$(". */
#define DOLLAR "dollar"
#define ESCAPED_OPENING "$(" DOLLAR ")("

static void set_query(cJSON *object, const char *path, const char *query)
{
    AUTO(buffer_done) Buffer text = {0};
    for (const char *opening; (opening = strstr(query, "$(")); query = opening + 2) {
        buffer_append(&text, query, (size_t)(opening - query));
        buffer_add(&text, ESCAPED_OPENING);
    }
    buffer_add(&text, query);
    json_set_string(object, path, buffer_text(&text));
}

static bool needs_dollar(const ItemParts *parts)
{
    JSON_FOREACH (record, parts->records)
        if (strstr(json_string(record, "expr"), ESCAPED_OPENING))
            return true;
    JSON_FOREACH (method, parts->methods)
        if (strstr(json_string(method, "usage.query"), ESCAPED_OPENING) ||
            strstr(json_string(method, "labels.query"), ESCAPED_OPENING))
            return true;
    return false;
}

static void set_unless(cJSON *object, const char *path, const char *text, const char *fallback)
{
    if (!text_empty(text) && !text_equal(text, fallback))
        json_set_string(object, path, text);
}

static void set_translation(cJSON *object, const char *path, Translation text, const char *fallback)
{
    const char *en = text_or(text.en, text.zh), *zh = text_or(text.zh, text.en);
    if (text_empty(en) || (text_equal(en, fallback) && text_equal(zh, fallback)))
        return;
    cJSON *json = json_set(object, path, cJSON_CreateObject());
    set_unless(json, "en", text.en, "");
    set_unless(json, "zh", text.zh, text.en);
}

/* An empty mapper is written where its default is not empty. */
static void set_mappers(cJSON *query, const Mappers *mappers, const Mappers *defaults)
{
    if (!text_equal(mappers->name, defaults->name))
        json_set_string(query, "mappers.name", mappers->name);
    if (!text_equal(mappers->namespace, defaults->namespace))
        json_set_string(query, "mappers.namespace", mappers->namespace);
    if (!text_equal(mappers->cluster, defaults->cluster))
        json_set_string(query, "mappers.cluster", mappers->cluster);
    if (!text_equal(mappers->project, defaults->project))
        json_set_string(query, "mappers.project", mappers->project);
}

static void set_queries(cJSON *method, const Collected *entry)
{
    set_query(method, "usage.query", entry->usage.query);
    set_unless(method, "usage.step", entry->step, DEFAULT_STEP);
    set_mappers(json_member(method, "usage"), &entry->usage.mappers, &(Mappers){0});
    if (*entry->labels.query) {
        set_query(method, "labels.query", entry->labels.query);
        set_mappers(json_member(method, "labels"), &entry->labels.mappers, &entry->usage.mappers);
    }
    int64_t step;
    Error error;
    if (duration_parse(entry->step, &step, &error) == 0 && step > 0 && HOUR % step)
        json_set_string(method, "meter.step", DEFAULT_STEP);
}

cJSON *spec_record(const Record *record)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "record", record->name);
    set_query(json, "expr", record->expr);
    return json;
}

cJSON *spec_method(const Collected *entry, const Displayed *shown)
{
    cJSON *method = cJSON_CreateObject();
    json_set_string(method, "name", shown ? shown->name : entry->key);
    if (shown)
        set_translation(method, "displayName", shown->display_name, shown->name);
    else
        json_set(method, "enabled", cJSON_CreateFalse());
    json_set_string(method, "item", entry->key);
    set_unless(method, "kind", entry->kind, entry->category);
    set_unless(method, "period", entry->period, "Hourly");
    if (shown)
        set_translation(method, "unit", shown->unit, "");
    if (shown && shown->divisor && cJSON_GetNumberValue(shown->divisor) != 1)
        json_set(method, "divisor", cJSON_Duplicate(shown->divisor, true));
    set_queries(method, entry);
    return method;
}

cJSON *spec_item(const ItemParts *parts)
{
    cJSON *item = cJSON_CreateObject();
    json_set_string(item, "apiVersion", API_VERSION);
    json_set_string(item, "kind", "BillingItem");
    json_set_string(item, "metadata.name", parts->name);
    set_unless(item, "spec.category", parts->category, parts->name);
    set_translation(item, "spec.displayName", parts->display_name, parts->category);
    if (needs_dollar(parts))
        json_set_string(item, "spec.parameters." DOLLAR, "$");
    if (json_first(parts->records)) {
        set_unless(item, "spec.rules.interval", parts->interval, DEFAULT_INTERVAL);
        json_set(item, "spec.rules.records", cJSON_Duplicate(parts->records, true));
    }
    json_set(item, "spec.methods", cJSON_Duplicate(parts->methods, true));
    return item;
}

Problem spec_item_problem(const cJSON *item, Arena *arena)
{
    AUTO(billing_item_freep) BillingItem *decoded = billing_item_decode(item);
    return (Problem){arena_strdup(arena, decoded->problem.field), arena_strdup(arena, decoded->problem.message)};
}

/* The decoder is the one judge of what is valid, so a part is tried in an item of its own. */
static Problem try_parts(const ItemParts *parts, const char *prefix, Arena *arena)
{
    AUTO(json_freep) cJSON *item = spec_item(parts);
    Problem problem = spec_item_problem(item, arena);
    if (text_after(problem.field, prefix))
        return (Problem){text_after(problem.field, prefix), text_after(problem.message, prefix)};
    return problem;
}

static cJSON *list_of(const cJSON *part)
{
    cJSON *list = cJSON_CreateArray();
    cJSON_AddItemToArray(list, cJSON_Duplicate(part, true));
    return list;
}

Problem spec_method_problem(const cJSON *method, const char *category, Arena *arena)
{
    AUTO(json_freep) cJSON *methods = list_of(method);
    return try_parts(&(ItemParts){.name = "trial", .category = category, .methods = methods}, "spec.methods[0].",
                     arena);
}

Problem spec_record_problem(const cJSON *record, Arena *arena)
{
    AUTO(json_freep) cJSON *records = list_of(record);
    AUTO(json_freep) cJSON *methods = cJSON_CreateArray();
    cJSON *method = json_push_object(methods);
    static const char *const required[] = {"name", "item", "usage.query", "usage.mappers.name"};
    for (size_t i = 0; i < COUNT_OF(required); i++)
        json_set_string(method, required[i], "trial");
    return try_parts(&(ItemParts){.name = "trial", .records = records, .methods = methods}, "spec.rules.records[0].",
                     arena);
}
