#include "api/billingitem.h"

#include <string.h>

#include "api/field.h"
#include "base/map.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "prom/any_of.h"
#include "prom/bridge.h"
#include "prom/promql.h"

/* The limits of crds/billingitems.yaml. */
enum {
    METHOD_LIMIT = 32,
    RECORD_LIMIT = 128,
    PARAMETER_LIMIT = 32,
    NAME_LENGTH = 128,
    TEXT_LENGTH = 256,
    QUERY_LENGTH = 16384,
};
#define DIVISOR_LIMIT (INT64_C(1) << 53)

/* Bytes of a query with its parameters in place. */
enum { EXPANDED_LIMIT = 128 * 1024 };

typedef struct {
    Field field;
    Pairs values;
    Map excused; /* those that a disabled method names: they may be empty */
} Parameters;

static void parameters_done(Parameters *parameters)
{
    map_done(&parameters->excused);
}

static void refuse_empty_parameter(const Parameters *parameters, const char *name)
{
    field_refuse(field_optional(parameters->field, name), "parameter %s is empty; give it a value", name);
}

/* The value of the $(name) in `query`. If there is none, that is a problem only for a query that is `needed`. */
static const char *parameter_value(Parameters *parameters, Field query, const char *name, bool needed)
{
    const char *value = pairs_get(&parameters->values, name);
    if (!needed)
        map_entry(&parameters->excused, name);
    else if (!value)
        field_refuse(query, "parameter $(%.128s) is not defined in spec.parameters", name);
    else if (is_blank(value))
        refuse_empty_parameter(parameters, name);
    return value;
}

/* The query with its parameters in place, and any_of spelt out. Values are not searched for more parameters. */
static const char *substitute(Parameters *parameters, Field query, const char *text, bool needed)
{
    AUTO(buffer_done) Buffer result = {0};
    for (const char *open; result.length <= EXPANDED_LIMIT && (open = strstr(text, "$("));) {
        const char *close = strchr(open, ')');
        if (!close) {
            if (needed)
                field_refuse(query, "\"%.32s\" lacks its closing bracket", open);
            break;
        }
        const char *name = arena_strndup(query.scratch, open + 2, (size_t)(close - open - 2));
        const char *value = parameter_value(parameters, query, name, needed);
        buffer_append(&result, text, (size_t)((value ? open : close + 1) - text));
        buffer_add(&result, text_or(value, ""));
        text = close + 1;
    }
    buffer_add(&result, text);
    AUTO(buffer_done) Buffer spelt = {0};
    Error error;
    if (promql_spell_any_of(result.data, &spelt, &error) < 0 && needed)
        field_refuse(query, "%s", error.message);
    if (result.length <= EXPANDED_LIMIT && spelt.length <= EXPANDED_LIMIT)
        return arena_strdup(query.arena, buffer_text(&spelt));
    if (needed)
        field_refuse(query, "is longer than %d KiB with its parameters in place", EXPANDED_LIMIT >> 10);
    return "";
}

static const char *decode_query(Field query, Parameters *parameters, bool needed)
{
    return substitute(parameters, query, field_name(query, QUERY_LENGTH, ""), needed);
}

static int64_t decode_step(Field field, int64_t fallback)
{
    int64_t seconds = field_duration(field, fallback);
    if (!seconds)
        field_refuse(field, "must be longer than zero");
    return seconds ? seconds : fallback;
}

static Translation decode_translation(Field field, const char *fallback)
{
    field = field_object(field, NAMES("en", "zh"));
    const char *en = field_text(field_optional(field, "en"), TEXT_LENGTH);
    const char *zh = field_text(field_optional(field, "zh"), TEXT_LENGTH);
    return (Translation){text_or(en, text_or(zh, fallback)), text_or(zh, text_or(en, fallback))};
}

static const char *decode_mapper(Field mappers, const char *name, const char *fallback)
{
    Field mapper = field_optional(mappers, name);
    return mapper.json ? field_text(mapper, TEXT_LENGTH) : fallback;
}

static Mappers decode_mappers(Field field, Mappers defaults)
{
    field = field_object(field, NAMES("name", "namespace", "cluster", "project"));
    Field name = *defaults.name ? field_optional(field, "name") : field_required(field, "name");
    Mappers mappers = {.name = field_name(name, TEXT_LENGTH, defaults.name)};
    mappers.namespace = decode_mapper(field, "namespace", defaults.namespace);
    mappers.cluster = decode_mapper(field, "cluster", defaults.cluster);
    mappers.project = decode_mapper(field, "project", defaults.project);
    return mappers;
}

static const char *decode_optional_query(Field field, Parameters *parameters, bool needed)
{
    const char *query = field_text(field, QUERY_LENGTH);
    return is_blank(query) ? "" : substitute(parameters, field, query, needed);
}

static void decode_meter(Field field, Field usage_step, Parameters *parameters, Method *method)
{
    Meter *meter = &method->meter;
    field = field_object(
        field, NAMES("type", "step", "minimumDuration", "combine", "coverage", "gaps", "mappers", "capacity", "used"));
    meter->type = (MeterType)field_choice(field_optional(field, "type"), NAMES("Gauge", "Increase"));
    meter->combine = (Combine)field_choice(field_optional(field, "combine"), NAMES("Max", "Sum"));
    meter->minimum_duration = field_duration(field_optional(field, "minimumDuration"), 0);

    Field step = field_optional(field, "step");
    int64_t slark_step = decode_step(usage_step, 5 * MINUTE);
    meter->step = decode_step(step, slark_step);
    if (HOUR % meter->step)
        field_refuse(step.json ? step : usage_step, "%s must divide one hour, as 30s, 1m and 5m do%s",
                     duration_format(meter->step).text, step.json ? "" : ", unless meter.step is set");
    if (meter->type == METER_INCREASE && meter->step != slark_step)
        field_refuse(step, "must equal usage.step for an Increase, or amounts would be counted twice or not at all");

    meter->coverage = decode_optional_query(field_optional(field, "coverage"), parameters, method->enabled);
    meter->gaps = decode_optional_query(field_optional(field, "gaps"), parameters, method->enabled);
    meter->used = decode_optional_query(field_optional(field, "used"), parameters, method->enabled);

    Field mappers = field_object(field_optional(field, "mappers"), NAMES("pod", "device", "node"));
    meter->mappers = (AttributeMappers){decode_mapper(mappers, "pod", ""), decode_mapper(mappers, "device", ""),
                                        decode_mapper(mappers, "node", "")};
    Field capacity = field_object(field_optional(field, "capacity"), NAMES("query", "by"));
    meter->capacity.query = decode_query(field_required(capacity, "query"), parameters, method->enabled);
    meter->capacity.by = field_name(field_required(capacity, "by"), TEXT_LENGTH, "");
}

static void decode_queries(Field field, Parameters *parameters, Method *method)
{
    Field usage = field_object(field_required(field, "usage"), NAMES("query", "step", "mappers"));
    method->usage.query = decode_query(field_required(usage, "query"), parameters, method->enabled);
    method->usage.mappers = decode_mappers(field_required(usage, "mappers"), (Mappers){"", "", "", ""});
    method->slark_step = field_name(field_optional(usage, "step"), DURATION_LENGTH, "5m");

    Field labels = field_object(field_optional(field, "labels"), NAMES("query", "mappers"));
    method->labels.query = decode_query(field_required(labels, "query"), parameters, method->enabled);
    method->labels.mappers = decode_mappers(field_optional(labels, "mappers"), method->usage.mappers);

    decode_meter(field_optional(field, "meter"), field_optional(usage, "step"), parameters, method);
}

static void decode_method(Field field, const char *category, Parameters *parameters, Method *method)
{
    const char *const *periods = NAMES("Hourly", "Daily");
    field = field_object(field, NAMES("name", "enabled", "displayName", "item", "kind", "period", "unit", "divisor",
                                      "usage", "labels", "meter"));
    method->name = field_name(field_required(field, "name"), NAME_LENGTH, "");
    method->enabled = field_flag(field_optional(field, "enabled"), true);
    method->display_name = decode_translation(field_optional(field, "displayName"), method->name);
    method->key = field_name(field_required(field, "item"), NAME_LENGTH, "");

    Field kind = field_optional(field, "kind");
    method->kind = field_name(kind, NAME_LENGTH, category);
    if (text_equal(method->kind, "Pod"))
        field_refuse(kind, "Pod is reserved for slark's built-in items%s",
                     kind.json ? "" : ", and kind defaults to the category");

    method->period = periods[field_choice(field_optional(field, "period"), periods)];
    method->divisor = field_integer(field_optional(field, "divisor"), 1, DIVISOR_LIMIT, 1);
    decode_queries(field, parameters, method);
    method->unit =
        decode_translation(field_optional(field, "unit"), method->meter.type == METER_GAUGE ? "unit-hours" : "units");
}

static void decode_methods(Field list, Parameters *parameters, BillingItem *item)
{
    list = field_list(list, 1, METHOD_LIMIT);
    FIELD_ALLOCATE(&item->methods, list);
    for (Field field = field_first(list); field.json; field = field_next(list, field)) {
        Method *method = &item->methods.items[field.index];
        decode_method(field, item->category, parameters, method);
        field_unique(list, field, "name");
        for (const Method *other = item->methods.items; other < method; other++)
            if (method->enabled && other->enabled && text_equal(method->key, other->key))
                field_refuse(field_optional(field, "item"), "\"%s\" is also the item of method %s", method->key,
                             other->name);
    }
}

static bool is_metric_name(const char *name)
{
    return !strspn(name, "0123456789") &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:")];
}

static void decode_record(Field field, Parameters *parameters, Pair *record)
{
    field = field_object(field, NAMES("record", "expr"));
    Field name = field_required(field, "record");
    record->name = field_name(name, TEXT_LENGTH, "");
    if (!is_metric_name(record->name))
        field_refuse(name, "\"%s\" is not a metric name: letters, digits, _ and :, with no digit first", record->name);

    Error error;
    Field expr = field_required(field, "expr");
    record->value = decode_query(expr, parameters, true);
    if (promql_check(record->value, &error) < 0)
        field_refuse(expr, "%s", error.message);
}

static void bridge_records(Field bridge, BillingItem *item)
{
    item->bridge = decode_step(bridge, 0);
    for (size_t i = 0; item->bridge && i < item->records.count; i++) {
        AUTO(buffer_done) Buffer expr = {0};
        promql_bridge(item->records.items[i].value, duration_format(item->bridge).text, &item->records, &expr);
        if (expr.length > EXPANDED_LIMIT)
            field_refuse(bridge, "makes record %s longer than %d KiB", item->records.items[i].name,
                         EXPANDED_LIMIT >> 10);
        item->records.items[i].value = arena_strdup(&item->arena, buffer_text(&expr));
    }
}

static void decode_rules(Field rules, Parameters *parameters, BillingItem *item)
{
    rules = field_object(rules, NAMES("interval", "bridge", "optional", "records"));
    item->rules_optional = field_flag(field_optional(rules, "optional"), false);
    Field interval = field_optional(rules, "interval");
    int64_t seconds = decode_step(interval, 30);
    item->rule_interval = field_name(interval, DURATION_LENGTH, "30s");
    if (!promql_is_duration(item->rule_interval))
        item->rule_interval = arena_strdup(&item->arena, duration_format(seconds).text);

    Field list = field_list(field_optional(rules, "records"), 0, RECORD_LIMIT);
    FIELD_ALLOCATE(&item->records, list);
    for (Field field = field_first(list); field.json; field = field_next(list, field)) {
        decode_record(field, parameters, &item->records.items[field.index]);
        field_unique(list, field, "record");
    }
    Field bridge = field_optional(rules, "bridge");
    if (bridge.json)
        bridge_records(bridge, item);
}

static const char *const SERVICE_CATEGORIES[] = {"Compute", "Storage", "Networking", "AI and Machine Learning",
                                                 "Other",   NULL};

static void decode_spec(Field spec, BillingItem *item)
{
    spec = field_object(spec,
                        NAMES("category", "displayName", "serviceCategory", "slark", "parameters", "rules", "methods"));
    item->without_slark = !field_flag(field_optional(spec, "slark"), true);
    item->category = field_name(field_optional(spec, "category"), NAME_LENGTH, item->name);
    item->display_name = decode_translation(field_optional(spec, "displayName"), item->category);

    AUTO(parameters_done) Parameters parameters = {.field = field_optional(spec, "parameters")};
    parameters.values = field_pairs(parameters.field, PARAMETER_LIMIT, QUERY_LENGTH);
    decode_rules(field_optional(spec, "rules"), &parameters, item);
    decode_methods(field_required(spec, "methods"), &parameters, item);
    const int service = field_choice(field_optional(spec, "serviceCategory"), SERVICE_CATEGORIES);
    ARRAY_FOREACH (method, &item->methods)
        method->service_category = service ? SERVICE_CATEGORIES[service] : "";
    ARRAY_FOREACH (parameter, &parameters.values)
        if (is_blank(parameter->value) && !map_has(&parameters.excused, parameter->name))
            refuse_empty_parameter(&parameters, parameter->name);
}

BillingItem *billing_item_decode(const cJSON *object)
{
    BillingItem *item = xcalloc(1, sizeof *item);
    AUTO(arena_done) Arena scratch = {0};
    Field root = {.json = object, .path = "", .problem = &item->problem, .arena = &item->arena, .scratch = &scratch};
    Metadata metadata = field_metadata(root);
    item->name = metadata.name;
    item->uid = metadata.uid;
    item->generation = metadata.generation;
    item->created = metadata.created;
    item->held = claims_decode(json_get(object, "status.claims"), &item->arena);
    decode_spec(field_required(root, "spec"), item);
    return item;
}

void billing_item_free(BillingItem *item)
{
    if (item)
        arena_done(&item->arena);
    free(item);
}

void billing_item_freep(BillingItem **item)
{
    billing_item_free(TAKE(*item));
}

const Method *billing_item_method(const BillingItem *item, const char *name)
{
    ARRAY_FOREACH (method, &item->methods)
        if (text_equal(method->name, name))
            return method;
    return NULL;
}

bool method_is_quota(const Method *method)
{
    return text_equal(method->kind, "Project");
}

cJSON *mappers_encode(const Mappers *mappers)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "name", mappers->name);
    json_set_string(json, "namespace", mappers->namespace);
    json_set_string(json, "cluster", mappers->cluster);
    json_set_string(json, "project", mappers->project);
    return json;
}
