/* A price with its overrides, to and from JSON. */
#include <string.h>

#include "api/private.h"

/* Limits of crds/costmodels.yaml. */
enum { OVERRIDE_LIMIT = 64, VALUE_LIMIT = 1024, VALUE_LENGTH = 256 };
/* A double keeps this many. */
enum { EXACT_DIGITS = 15 };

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

Tariff field_tariff(Field field)
{
    Tariff tariff = {.price = decode_amount(field_required(field, "price"))};
    Field list = field_list(field_optional(field, "overrides"), 0, OVERRIDE_LIMIT);
    FIELD_ALLOCATE(&tariff.overrides, list);
    for (Field override = field_first(list); override.json; override = field_next(list, override))
        decode_override(override, &tariff.overrides.items[override.index]);
    return tariff;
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

int tariff_decode(const cJSON *json, Arena *arena, Tariff *tariff, Error *error)
{
    AUTO(arena_done) Arena scratch = {0};
    Problem problem = {0};
    Field field = {.json = json, .path = "tariff", .problem = &problem, .arena = arena, .scratch = &scratch};
    if (!json)
        field_refuse(field, "is required");
    Tariff decoded = field_tariff(field_object(field, NAMES("price", "overrides")));
    if (problem.message)
        return error_set(error, ERROR_INVALID, "%s", problem.message);
    *tariff = decoded;
    return 0;
}
