#include "api/costmodel.h"

#include <string.h>

#include "api/field.h"
#include "base/text.h"
#include "base/zone.h"
#include "http/http.h"
#include "http/url.h"

/* The limits of crds/costmodels.yaml. */
enum {
    CLUSTER_LIMIT = 64,
    PRICE_LIMIT = 256,
    CORRECTION_LIMIT = 128,
    OVERRIDE_LIMIT = 64,
    MAP_LIMIT = 32,
    VALUE_LIMIT = 1024,
    CORRECTED_ITEM_LIMIT = 256,
    LITERAL_LENGTH = 40, /* a price or a time */
    ZONE_LENGTH = 64,
    NAME_LENGTH = 128,
    OBJECT_NAME_LENGTH = 253,
    VALUE_LENGTH = 256,
    REASON_LENGTH = 1024,
    URL_LENGTH = 2048,
    PARAMETER_LENGTH = 4096,
};

enum { EXACT_DIGITS = 15, FIRST_YEAR = 2000, YEARS_BACK = 5 };

#define DIGITS "0123456789"

static int significant_digits(const char *number)
{
    int seen = 0, significant = 0;
    for (number += strspn(number, "-0."); *number && *number != 'e'; number++) {
        seen += *number != '.';
        significant = *number == '0' || *number == '.' ? significant : seen;
    }
    return significant;
}

static bool is_plain_decimal(const char *text)
{
    const char *rest = text + strspn(text, DIGITS);
    size_t decimals = *rest == '.' ? strspn(rest + 1, DIGITS) : 0;
    return rest > text && decimals <= PRICE_PLACES && !rest[decimals ? decimals + 1 : 0];
}

static Decimal decode_amount(Field field)
{
    Decimal price = {0};
    if (!field.json)
        return price;
    AUTO(buffer_done) Buffer digits = {0};
    bool number = cJSON_IsNumber(field.json);
    if (number)
        json_print_number(field.json->valuedouble, &digits);
    else if (cJSON_IsString(field.json))
        buffer_add(&digits, field_text(field, LITERAL_LENGTH));
    else
        field_refuse(field, "must be a decimal number such as \"0.05\"");

    Error error;
    const char *text = buffer_text(&digits);
    if (number && significant_digits(text) > EXACT_DIGITS)
        field_refuse(field, "a number of more than %d digits is not kept exactly; put it in quotes", EXACT_DIGITS);
    else if (decimal_parse(text, PRICE_PLACES, &price, &error) < 0)
        field_refuse(field, "%s", error.message);
    else if (price.units < 0)
        field_refuse(field, "must not be negative");
    else if (!number && !is_plain_decimal(text))
        field_refuse(field, "\"%s\" must be plain digits with up to %d decimals, such as \"0.05\"", text, PRICE_PLACES);
    return price;
}

static bool has_fraction(const char *time)
{
    const char *point = strchr(time, '.');
    return point && strspn(point + 1, "0") < strspn(point + 1, DIGITS);
}

static int64_t decode_hour(Field field, const char *zone)
{
    if (!field.json)
        return UNDATED;
    Error error;
    Date date;
    int64_t moment;
    const char *text = field_name(field, LITERAL_LENGTH, ""), *time = date_scan(text, &date);
    if (zone_parse(zone, text, &moment, &error) < 0)
        field_refuse(field, "%s", error.message);
    else if (date.year < FIRST_YEAR)
        field_refuse(field, "%s is before the year %d", text, FIRST_YEAR);
    else if (!text_empty(time) && (moment % HOUR || has_fraction(time)))
        field_refuse(field, "%s is not a whole hour in UTC, as %s is", text, timestamp_format(hour_of(moment)).text);
    else if (strpbrk(text, " tz"))
        field_refuse(field, "write \"%s\" as %s", text, timestamp_format(moment).text);
    else
        return hour_from(moment);
    return UNDATED;
}

static Strings decode_values(Field list)
{
    Strings values = {0};
    list = field_list(list, 1, VALUE_LIMIT);
    FIELD_ALLOCATE(&values, list);
    for (Field value = field_first(list); value.json; value = field_next(list, value))
        values.items[value.index] = field_text(value, VALUE_LENGTH);
    return values;
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const LabelMatch *)left)->name, ((const LabelMatch *)right)->name);
}

static void decode_override(Field field, Override *override)
{
    field = field_object(field, NAMES("labels", "projects", "namespaces", "price"));
    Field labels = field_map(field_optional(field, "labels"), MAP_LIMIT);
    FIELD_ALLOCATE(&override->labels, labels);
    for (Field label = field_first(labels); label.json; label = field_next(labels, label))
        override->labels.items[label.index] =
            (LabelMatch){arena_strdup(field.arena, label.json->string), decode_values(label)};
    ARRAY_SORT(&override->labels, compare_labels);
    override->projects = decode_values(field_optional(field, "projects"));
    override->namespaces = decode_values(field_optional(field, "namespaces"));
    override->price = decode_amount(field_required(field, "price"));
    if (!override->labels.count && !override->projects.count && !override->namespaces.count)
        field_refuse(field, "needs labels, projects or namespaces; without any it would hide the entry's own price");
}

static Tariff decode_tariff(Field field)
{
    Tariff tariff = {.price = decode_amount(field_required(field, "price"))};
    Field list = field_list(field_optional(field, "overrides"), 0, OVERRIDE_LIMIT);
    FIELD_ALLOCATE(&tariff.overrides, list);
    for (Field override = field_first(list); override.json; override = field_next(list, override))
        decode_override(override, &tariff.overrides.items[override.index]);
    return tariff;
}

static void decode_price(Field field, const char *zone, Price *price)
{
    field.problem = &price->problem;
    field = field_object(field, NAMES("item", "method", "from", "price", "overrides"));
    price->item = field_object_name(field_required(field, "item"), RESOURCE_NAME_LIMIT);
    price->method = field_name(field_required(field, "method"), NAME_LENGTH, "");
    price->from = decode_hour(field_optional(field, "from"), zone);
    price->tariff = decode_tariff(field);
}

/* Checks an entry against the others of its method. */
static void check_succession(Field field, const CostModel *model, Price *price)
{
    field.problem = &price->problem;
    const Price *previous = NULL;
    ARRAY_FOREACH (other, &model->prices) {
        bool from_unknown = other->from == UNDATED && other->problem.message;
        if (from_unknown || !text_equal(other->item, price->item) || !text_equal(other->method, price->method))
            continue;
        if (other < price && other->from == price->from)
            field_refuse(field_optional(field, "from"), "spec.prices[%td] has the same item, method and from",
                         other - model->prices.items);
        if (other->from < price->from && (!previous || other->from > previous->from))
            previous = other;
    }
    Field overrides = field_optional(field, "overrides");
    if (previous && previous->tariff.overrides.count && !overrides.json)
        field_refuse(overrides, "is required after spec.prices[%td], which has overrides: repeat them, or write []",
                     previous - model->prices.items);
}

static void decode_prices(Field list, CostModel *model)
{
    list = field_list(list, 0, PRICE_LIMIT);
    FIELD_ALLOCATE(&model->prices, list);
    for (Field field = field_first(list); field.json; field = field_next(list, field))
        decode_price(field, model->time_zone, &model->prices.items[field.index]);
    for (Field field = field_first(list); field.json; field = field_next(list, field))
        check_succession(field, model, &model->prices.items[field.index]);
}

static const char *decode_url(Field field)
{
    Error error;
    const char *url = field_name(field, URL_LENGTH, "");
    if (!field.json)
        return url;
    if (!text_after(url, "http://") && !text_after(url, "https://"))
        field_refuse(field, "must start with http:// or https://");
    else if (url_check(url, &error) < 0)
        field_refuse(field, "%s", error.message);
    else if (url_has_credentials(url))
        field_refuse(field, "must not hold credentials; put them in a Secret and name it in secretRef");
    return url;
}

static Endpoint decode_endpoint(Field field)
{
    static const char *const reserved[] = {"query", "start", "end", "step", "time"};
    field = field_object(field, NAMES("url", "secretRef", "headers", "queryParams"));
    Endpoint endpoint = {.url = decode_url(field_required(field, "url"))};
    Field secret = field_object(field_optional(field, "secretRef"), NAMES("name"));
    endpoint.secret = field_object_name(field_required(secret, "name"), OBJECT_NAME_LENGTH);

    Error error;
    Field headers = field_optional(field, "headers");
    endpoint.headers = field_pairs(headers, MAP_LIMIT, PARAMETER_LENGTH);
    ARRAY_FOREACH (header, &endpoint.headers)
        if (http_check_header(header->name, header->value, &error) < 0)
            field_refuse(field_optional(headers, header->name), "%s", error.message);

    Field parameters = field_optional(field, "queryParams");
    endpoint.query_params = field_pairs(parameters, MAP_LIMIT, PARAMETER_LENGTH);
    ARRAY_FOREACH (parameter, &endpoint.query_params)
        if (text_index(parameter->name, reserved, COUNT_OF(reserved)) >= 0)
            field_refuse(field_optional(parameters, parameter->name), "is set by the operator for each query");
    return endpoint;
}

static void decode_cluster(Field list, Field field, Cluster *cluster)
{
    field.problem = &cluster->problem;
    field = field_object(field, NAMES("name", "prometheus"));
    cluster->name = field_name(field_required(field, "name"), OBJECT_NAME_LENGTH, "");
    field_unique(list, field, "name");
    cluster->prometheus = decode_endpoint(field_optional(field, "prometheus"));
}

static void decode_correction(Field list, Field field, const char *zone, Correction *correction)
{
    field.problem = &correction->problem;
    field = field_object(field, NAMES("name", "from", "to", "reason", "items", "remeasure"));
    correction->name = field_name(field_required(field, "name"), NAME_LENGTH, "");
    field_unique(list, field, "name");
    correction->from = decode_hour(field_required(field, "from"), zone);
    correction->to = decode_hour(field_required(field, "to"), zone);
    if (correction->to <= correction->from)
        field_refuse(field_optional(field, "to"),
                     "must be after from; it is exclusive, so one day runs to the next day's date");
    correction->reason = field_name(field_required(field, "reason"), REASON_LENGTH, "");
    correction->remeasure = field_flag(field_optional(field, "remeasure"), false);

    Field items = field_list(field_optional(field, "items"), 0, CORRECTED_ITEM_LIMIT);
    FIELD_ALLOCATE(&correction->items, items);
    for (Field item = field_first(items); item.json; item = field_next(items, item))
        correction->items.items[item.index] = field_object_name(item, RESOURCE_NAME_LIMIT);
}

static const char *decode_currency(Field field)
{
    const char *code = field_text(field, NAME_LENGTH);
    if (strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 3 || code[3])
        field_refuse(field, "\"%s\" is not an ISO 4217 code in capitals, such as USD or CNY", code);
    return code;
}

static const char *decode_zone(Field field)
{
    Error error;
    const char *zone = field_name(field, ZONE_LENGTH, "UTC");
    if (zone_check(zone, &error) == 0)
        return zone;
    field_refuse(field, "%s", error.message);
    return "UTC";
}

/* A mistyped year would open hundreds of thousands of hours. */
static int64_t decode_bill_from(Field field, const CostModel *model)
{
    int64_t moment = decode_hour(field, model->time_zone);
    Date earliest = zone_date(model->time_zone, model->created);
    earliest.year -= YEARS_BACK;
    if (model->created && moment != UNDATED && moment < zone_day_start(model->time_zone, earliest))
        field_refuse(field, "is more than %d years before the CostModel was created; the earliest is %s", YEARS_BACK,
                     date_format(earliest).text);
    return moment;
}

static void decode_spec(Field spec, CostModel *model)
{
    spec = field_object(spec, NAMES("currency", "timeZone", "billFrom", "clusters", "prices", "corrections"));
    model->currency = decode_currency(field_required(spec, "currency"));
    model->time_zone = decode_zone(field_optional(spec, "timeZone"));
    model->bill_from = decode_bill_from(field_optional(spec, "billFrom"), model);

    Field clusters = field_list(field_optional(spec, "clusters"), 0, CLUSTER_LIMIT);
    FIELD_ALLOCATE(&model->clusters, clusters);
    for (Field field = field_first(clusters); field.json; field = field_next(clusters, field))
        decode_cluster(clusters, field, &model->clusters.items[field.index]);

    decode_prices(field_optional(spec, "prices"), model);

    Field corrections = field_list(field_optional(spec, "corrections"), 0, CORRECTION_LIMIT);
    FIELD_ALLOCATE(&model->corrections, corrections);
    for (Field field = field_first(corrections); field.json; field = field_next(corrections, field))
        decode_correction(corrections, field, model->time_zone, &model->corrections.items[field.index]);
}

CostModel *cost_model_decode(const cJSON *object)
{
    CostModel *model = xcalloc(1, sizeof *model);
    AUTO(arena_done) Arena scratch = {0};
    Field root = {.json = object, .path = "", .problem = &model->problem, .arena = &model->arena, .scratch = &scratch};
    Metadata metadata = field_metadata(root);
    model->name = metadata.name;
    model->uid = metadata.uid;
    model->generation = metadata.generation;
    model->created = metadata.created;
    model->held_clusters = json_to_strings(json_get(object, "status.clusters"), &model->arena);
    decode_spec(field_required(root, "spec"), model);
    return model;
}

void cost_model_free(CostModel *model)
{
    if (model)
        arena_done(&model->arena);
    free(model);
}

void cost_model_freep(CostModel **model)
{
    cost_model_free(TAKE(*model));
}

static void add_problem(Problems *problems, Problem problem)
{
    if (problem.message)
        *ARRAY_PUSH(problems) = problem;
}

void cost_model_problems(const CostModel *model, Problems *problems)
{
    add_problem(problems, model->problem);
    if (model->problem.message)
        return;
    ARRAY_FOREACH (cluster, &model->clusters)
        add_problem(problems, cluster->problem);
    ARRAY_FOREACH (price, &model->prices)
        add_problem(problems, price->problem);
    ARRAY_FOREACH (correction, &model->corrections)
        add_problem(problems, correction->problem);
}

static const Method *resolve_method(Field entry, const Price *price, const BillingItem *item)
{
    if (!item || item->problem.message) {
        field_refuse(field_optional(entry, "item"), "BillingItem %s %s%s", price->item,
                     item ? "is invalid: " : "does not exist", item ? item->problem.message : "");
        return NULL;
    }
    const Method *method = billing_item_method(item, price->method);
    if (!method) {
        AUTO(buffer_done) Buffer names = {0};
        ARRAY_FOREACH (other, &item->methods) {
            buffer_separate(&names, ", ");
            buffer_add(&names, other->name);
        }
        field_refuse(field_optional(entry, "method"), "BillingItem %s has no method %s; it has %s", item->name,
                     price->method, buffer_text(&names));
    } else if (!method->enabled) {
        field_refuse(field_optional(entry, "method"), "method %s of BillingItem %s is disabled", method->name,
                     item->name);
    }
    return method;
}

static void check_label_overrides(Field entry, const Price *price, const Method *method)
{
    if (!method_is_quota(method) && !text_empty(method->labels.query))
        return;
    ARRAY_FOREACH (override, &price->tariff.overrides) {
        const char *name =
            arena_printf(entry.scratch, "overrides[%td].labels", override - price->tariff.overrides.items);
        if (override->labels.count)
            field_refuse(field_optional(entry, name), "a label override cannot match: method %s of BillingItem %s %s",
                         method->name, price->item,
                         method_is_quota(method) ? "is a quota (kind: Project)" : "has no labels query");
    }
}

const Method *cost_model_resolve(const CostModel *model, const Price *price, const BillingItem *item, Arena *arena,
                                 Problem *problem)
{
    AUTO(arena_done) Arena scratch = {0};
    Problem found = {arena_strdup(arena, price->problem.field), arena_strdup(arena, price->problem.message)};
    Field entry = {.problem = &found, .arena = arena, .scratch = &scratch};
    entry.path = arena_printf(&scratch, "spec.prices[%td]", price - model->prices.items);
    const Method *method = resolve_method(entry, price, item);
    if (method)
        check_label_overrides(entry, price, method);
    *problem = found;
    return found.message ? NULL : method;
}

static cJSON *override_encode(const Override *override)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *labels = override->labels.count ? cJSON_AddObjectToObject(json, "labels") : NULL;
    ARRAY_FOREACH (label, &override->labels)
        cJSON_AddItemToObject(labels, label->name, json_from_strings(&label->values));
    if (override->projects.count)
        json_set(json, "projects", json_from_strings(&override->projects));
    if (override->namespaces.count)
        json_set(json, "namespaces", json_from_strings(&override->namespaces));
    json_set_string(json, "price", decimal_format(override->price).text);
    return json;
}

cJSON *tariff_encode(const Tariff *tariff)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "price", decimal_format(tariff->price).text);
    cJSON *overrides = cJSON_AddArrayToObject(json, "overrides");
    ARRAY_FOREACH (override, &tariff->overrides)
        cJSON_AddItemToArray(overrides, override_encode(override));
    return json;
}

cJSON *endpoint_encode(const Endpoint *endpoint)
{
    cJSON *json = cJSON_CreateObject();
    if (!text_empty(endpoint->url))
        json_set_string(json, "url", endpoint->url);
    if (!text_empty(endpoint->secret))
        json_set_string(json, "secretRef.name", endpoint->secret);
    if (endpoint->headers.count)
        json_set(json, "headers", json_from_pairs(&endpoint->headers));
    if (endpoint->query_params.count)
        json_set(json, "queryParams", json_from_pairs(&endpoint->query_params));
    return json;
}

int tariff_decode(const cJSON *json, Arena *arena, Tariff *tariff, Error *error)
{
    AUTO(arena_done) Arena scratch = {0};
    Problem problem = {0};
    Field field = {.json = json, .path = "tariff", .problem = &problem, .arena = arena, .scratch = &scratch};
    if (!json)
        field_refuse(field, "is required");
    Tariff decoded = decode_tariff(field_object(field, NAMES("price", "overrides")));
    if (problem.message)
        return error_set(error, ERROR_INVALID, "%s", problem.message);
    *tariff = decoded;
    return 0;
}

int endpoint_decode(const cJSON *json, Arena *arena, Endpoint *endpoint, Error *error)
{
    AUTO(arena_done) Arena scratch = {0};
    Problem problem = {0};
    Field field = {.path = "prometheus", .problem = &problem, .arena = arena, .scratch = &scratch};
    field.json = cJSON_IsObject(json) && !json_first(json) ? NULL : json; /* {} is the operator's own */
    Endpoint decoded = decode_endpoint(field);
    if (problem.message)
        return error_set(error, ERROR_INVALID, "%s", problem.message);
    *endpoint = decoded;
    return 0;
}
