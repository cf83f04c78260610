/* A model's dimensions, to and from JSON. */
#include <ctype.h>
#include <string.h>

#include "api/private.h"
#include "base/text.h"
#include "base/timestamp.h"

/* Limits of crds/costmodels.yaml. A key is a prefix, a slash and a name. */
enum { NAME_LENGTH = 63, VALUE_LENGTH = 256, KEY_LENGTH = OBJECT_NAME_LENGTH + 1 + NAME_LENGTH };

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

const char *const SOURCE_KIND_NAMES[SOURCE_KINDS] = {"value", "podLabel", "namespaceLabel", "namespaceAnnotation",
                                                     "nodeLabel"};

/* A report's own columns. */
static const char *const RESERVED[] = {"month",     "day",   "hour", "model", "cluster", "item",   "method",  "project",
                                       "namespace", "price", "name", "pod",   "node",    "device", "workload"};

static bool is_word_of(const char *start, size_t length, const char *allowed)
{
    return length && strspn(start, allowed) >= length && isalnum((unsigned char)*start) &&
           isalnum((unsigned char)start[length - 1]);
}

static bool is_label_key(const char *key)
{
    const char *slash = strchr(key, '/'), *name = slash ? slash + 1 : key;
    return (!slash || is_word_of(key, (size_t)(slash - key), LOWER DIGITS ".-")) && strlen(name) <= NAME_LENGTH &&
           is_word_of(name, strlen(name), ALPHANUMERIC "._-");
}

static void decode_kind(Field field, DimensionSource *source)
{
    int kinds = 0;
    for (SourceKind kind = 0; kind < SOURCE_KINDS; kind++) {
        Field member = field_optional(field, SOURCE_KIND_NAMES[kind]);
        if (!member.json)
            continue;
        kinds++;
        source->kind = kind;
        source->text = field_name(member, kind == SOURCE_VALUE ? VALUE_LENGTH : KEY_LENGTH, "");
        if (kind != SOURCE_VALUE && !is_label_key(source->text))
            field_refuse(member, "\"%s\" is not a key as Kubernetes spells it, such as team or example.com/team",
                         source->text);
    }
    if (kinds != 1)
        field_refuse(field, "needs exactly one of value, podLabel, namespaceLabel, namespaceAnnotation and nodeLabel");
    source->text = text_or(source->text, "");
    source->key = source_key(source->kind, source->text, field.arena);
}

const char *source_key(SourceKind kind, const char *text, Arena *arena)
{
    return arena_printf(arena, "%s %s", SOURCE_KIND_NAMES[kind], text);
}

const char *source_key_text(const char *key, SourceKind kind)
{
    return text_after(text_after(key, SOURCE_KIND_NAMES[kind]), " ");
}

static void decode_source(Field field, const char *zone, DimensionSource *source)
{
    field = field_object(field, NAMES("value", "podLabel", "namespaceLabel", "namespaceAnnotation", "nodeLabel",
                                      "namespaces", "projects", "from", "to"));
    decode_kind(field, source);
    source->namespaces = field_values(field_optional(field, "namespaces"));
    source->projects = field_values(field_optional(field, "projects"));
    source->from = field_hour(field_optional(field, "from"), zone);
    source->to = field_hour(field_optional(field, "to"), zone);
    field_require_later(field, source->from, source->to);
}

static void decode_dimension(Field field, const char *zone, Dimension *dimension)
{
    field = field_object(field, NAMES("name", "sources"));
    Field name = field_required(field, "name");
    dimension->name = field_name(name, NAME_LENGTH, "");
    if (!isalpha((unsigned char)*dimension->name) || dimension->name[strspn(dimension->name, ALPHANUMERIC "_-")])
        field_refuse(name, "\"%s\" must be a letter, and then letters, digits, _ or -", dimension->name);
    if (text_index(dimension->name, RESERVED, COUNT_OF(RESERVED)) >= 0)
        field_refuse(name, "\"%s\" is reserved, as reports have a column of that name", dimension->name);

    Field sources = field_list(field_required(field, "sources"), 1, SOURCE_LIMIT);
    FIELD_ALLOCATE(&dimension->sources, sources);
    for (Field source = field_first(sources); source.json; source = field_next(sources, source))
        decode_source(source, zone, &dimension->sources.items[source.index]);
}

Dimensions field_dimensions(Field list, const char *zone)
{
    Dimensions dimensions = {0};
    list = field_list(list, 0, DIMENSION_LIMIT);
    FIELD_ALLOCATE(&dimensions, list);
    for (Field field = field_first(list); field.json; field = field_next(list, field)) {
        decode_dimension(field, zone, &dimensions.items[field.index]);
        field_unique(list, field, "name");
    }
    return dimensions;
}

cJSON *dimensions_encode(const Dimensions *dimensions)
{
    cJSON *list = cJSON_CreateArray();
    ARRAY_FOREACH (dimension, dimensions) {
        cJSON *entry = json_push_object(list);
        json_set_string(entry, "name", dimension->name);
        cJSON *sources = cJSON_AddArrayToObject(entry, "sources");
        ARRAY_FOREACH (source, &dimension->sources) {
            cJSON *json = json_push_object(sources);
            json_set_string(json, SOURCE_KIND_NAMES[source->kind], source->text);
            values_encode(&source->namespaces, "namespaces", json);
            values_encode(&source->projects, "projects", json);
            if (source->from != UNDATED)
                json_set_string(json, "from", timestamp_format(source->from).text);
            if (source->to != UNDATED)
                json_set_string(json, "to", timestamp_format(source->to).text);
        }
    }
    return list;
}

int dimensions_decode(const cJSON *json, Arena *arena, Dimensions *dimensions, Error *error)
{
    AUTO(arena_done) Arena scratch = {0};
    Problem problem = {0};
    Field field = {.json = json, .path = "dimensions", .problem = &problem, .arena = arena, .scratch = &scratch};
    Dimensions decoded = field_dimensions(field, "UTC");
    if (problem.message)
        return error_set(error, ERROR_INVALID, "%s", problem.message);
    *dimensions = decoded;
    return 0;
}
