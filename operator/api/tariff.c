/* A price with its overrides, to and from JSON. */
#include <stdlib.h>
#include <string.h>

#include "api/private.h"
#include "base/text.h"

/* Limits of crds/costmodels.yaml. */
enum { OVERRIDE_LIMIT = 64 };

bool labels_match(const LabelMatches *matches, const Pairs *values)
{
    ARRAY_FOREACH (match, matches)
        if (!strings_contain(&match->values, text_or(pairs_get(values, match->name), "")))
            return false;
    return true;
}

const char *const DAY_NAMES[7] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

static unsigned decode_days(Field list)
{
    unsigned days = 0;
    list = field_list(list, 1, COUNT_OF(DAY_NAMES));
    for (Field day = field_first(list); day.json; day = field_next(list, day)) {
        int index = text_index(field_text(day, LITERAL_LENGTH), DAY_NAMES, COUNT_OF(DAY_NAMES));
        if (index < 0)
            field_refuse(day, "must be Mon, Tue, Wed, Thu, Fri, Sat or Sun");
        days |= index < 0 ? 0 : 1U << index;
    }
    return days;
}

/* Reads one or two digits and the character after them, or gives -1. */
static int scan_hour(const char **text, char end)
{
    size_t digits = strspn(*text, DIGITS);
    if (digits < 1 || digits > 2 || (*text)[digits] != end)
        return -1;
    int hour = (int)strtol(*text, NULL, 10);
    *text += digits + (end != '\0');
    return hour;
}

static void decode_hours(Field field, Override *override)
{
    if (!field.json)
        return;
    const char *text = field_text(field, LITERAL_LENGTH), *rest = text;
    int from = scan_hour(&rest, '-'), to = scan_hour(&rest, '\0');
    if (from < 0 || from > 23 || to < 0 || to > 24)
        field_refuse(field, "\"%s\" is not two hours of the day such as \"22-06\", from 00 to 23 and from 00 to 24",
                     text);
    else if (from == to)
        field_refuse(field, "\"%s\" could be no hour or every hour; the whole day is \"00-24\"", text);
    override->from_hour = from;
    override->to_hour = to;
}

static void decode_override(Field field, Override *override)
{
    field = field_object(field,
                         NAMES("labels", "dimensions", "projects", "namespaces", "clusters", "days", "hours", "price"));
    override->labels = field_matches(field_optional(field, "labels"), MAP_LIMIT);
    override->dimensions = field_matches(field_optional(field, "dimensions"), DIMENSION_LIMIT);
    override->projects = field_values(field_optional(field, "projects"));
    override->namespaces = field_values(field_optional(field, "namespaces"));
    override->clusters = field_values(field_optional(field, "clusters"));
    override->days = decode_days(field_optional(field, "days"));
    decode_hours(field_optional(field, "hours"), override);
    override->price = field_decimal(field_required(field, "price"), false);
    if (!override->labels.count && !override->dimensions.count && !override->projects.count &&
        !override->namespaces.count && !override->clusters.count && !override_is_timed(override))
        field_refuse(field,
                     "needs labels, projects or namespaces, or dimensions, clusters, days or hours; without any it "
                     "would hide the entry's own price");
}

bool override_is_timed(const Override *override)
{
    return override->days || override->from_hour != override->to_hour;
}

Strings override_days(const Override *override)
{
    Strings days = {0};
    for (size_t i = 0; i < COUNT_OF(DAY_NAMES); i++)
        if (override->days >> i & 1)
            *ARRAY_PUSH(&days) = DAY_NAMES[i];
    return days;
}

Tariff field_tariff(Field field)
{
    Tariff tariff = {.price = field_decimal(field_required(field, "price"), false)};
    Field list = field_list(field_optional(field, "overrides"), 0, OVERRIDE_LIMIT);
    FIELD_ALLOCATE(&tariff.overrides, list);
    for (Field override = field_first(list); override.json; override = field_next(list, override))
        decode_override(override, &tariff.overrides.items[override.index]);
    return tariff;
}

static void matches_encode(const LabelMatches *matches, const char *name, cJSON *json)
{
    cJSON *map = matches->count ? cJSON_AddObjectToObject(json, name) : NULL;
    ARRAY_FOREACH (match, matches)
        cJSON_AddItemToObject(map, match->name, json_from_strings(&match->values));
}

static cJSON *override_encode(const Override *override)
{
    cJSON *json = cJSON_CreateObject();
    matches_encode(&override->labels, "labels", json);
    matches_encode(&override->dimensions, "dimensions", json);
    values_encode(&override->projects, "projects", json);
    values_encode(&override->namespaces, "namespaces", json);
    values_encode(&override->clusters, "clusters", json);
    AUTO(array_done) Strings days = override_days(override);
    values_encode(&days, "days", json);
    AUTO(buffer_done) Buffer hours = {0};
    buffer_printf(&hours, "%02d-%02d", override->from_hour, override->to_hour);
    if (override->from_hour != override->to_hour)
        json_set_string(json, "hours", hours.data);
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
