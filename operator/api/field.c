#include "api/field.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyz0123456789"

bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

void field_refuse(Field field, const char *format, ...)
{
    if (field.problem->message)
        return;
    AUTO(buffer_done) Buffer text = {0};
    buffer_add(&text, field.path);
    buffer_separate(&text, ": ");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char message[ERROR_MESSAGE_SIZE];
    text_copy(message, sizeof message, text.data);
    *field.problem = (Problem){arena_strdup(field.arena, field.path), arena_strdup(field.arena, message)};
}

static Field member_field(Field parent, const char *name, const cJSON *json)
{
    parent.path = arena_printf(parent.scratch, "%s%s%s", parent.path, *parent.path ? "." : "", name);
    parent.json = json;
    return parent;
}

Field field_optional(Field parent, const char *name)
{
    const cJSON *json = json_member(parent.json, name);
    return member_field(parent, name, cJSON_IsNull(json) ? NULL : json);
}

Field field_required(Field parent, const char *name)
{
    Field field = field_optional(parent, name);
    if (parent.json && !field.json)
        field_refuse(field, "is required");
    return field;
}

static Field child_field(Field parent, const cJSON *json, size_t index)
{
    parent.index = index;
    if (json && cJSON_IsObject(parent.json))
        return member_field(parent, json->string, json);
    parent.path = arena_printf(parent.scratch, "%s[%zu]", parent.path, index);
    parent.json = json;
    return parent;
}

Field field_first(Field parent)
{
    return child_field(parent, json_first(parent.json), 0);
}

Field field_next(Field parent, Field child)
{
    return child_field(parent, child.json->next, child.index + 1);
}

static const char *type_name(int type)
{
    return type & cJSON_Object   ? "a mapping"
           : type & cJSON_Array  ? "a list"
           : type & cJSON_String ? "text"
           : type & cJSON_Number ? "a number"
           : type & cJSON_NULL   ? "null"
                                 : "true or false";
}

/* Is the field present and of this type? One of another type is refused, and becomes absent. */
static bool expect(Field *field, int type)
{
    if (!field->json || field->json->type & type)
        return field->json != NULL;
    bool quotable = type == cJSON_String && (cJSON_IsNumber(field->json) || cJSON_IsBool(field->json));
    const char *advice = quotable ? "; put it in quotes"
                         : type == cJSON_Number && cJSON_IsString(field->json)
                             ? "; write only digits, with no quotes, separator, sign or unit"
                         : type == cJSON_Array && cJSON_IsString(field->json) ? "; put it in [ ]"
                                                                              : "";
    field_refuse(*field, "must be %s, not %s%s", type_name(type), type_name(field->json->type), advice);
    field->json = NULL;
    return false;
}

static int position(const char *name, const char *const names[])
{
    for (int i = 0; names[i]; i++)
        if (text_equal(name, names[i]))
            return i;
    return -1;
}

static const char *join(const char *const names[], Arena *arena)
{
    return names[1] ? arena_printf(arena, "%s, %s", names[0], join(names + 1, arena)) : names[0];
}

/* YAML reads {price: 0,05} as a price of 0 and a key without a value, which `kubectl apply` drops in silence. */
static void refuse_split_figure(Field parent, const cJSON *member)
{
    if (cJSON_IsNumber(member) && member->next && cJSON_IsNull(member->next) &&
        strspn(member->next->string, "0123456789"))
        field_refuse(member_field(parent, member->string, member),
                     "a comma ends the number; write a point before the decimals, and nothing between thousands");
}

Field field_object(Field field, const char *const known[])
{
    JSON_FOREACH (member, expect(&field, cJSON_Object) ? field.json : NULL) {
        refuse_split_figure(field, member);
        if (!field.problem->message && position(member->string, known) < 0)
            field_refuse(member_field(field, member->string, member), "unknown field; the fields here are %s",
                         join(known, field.scratch));
    }
    return field;
}

static Field container(Field field, int type, size_t fewest, size_t most)
{
    if (!expect(&field, type))
        return field;
    size_t count = (size_t)cJSON_GetArraySize(field.json);
    if (count < fewest)
        field_refuse(field, "must not be empty");
    if (count > most) {
        field_refuse(field, "has %zu entries; the limit is %zu", count, most);
        field.json = NULL;
    }
    return field;
}

Field field_map(Field field, size_t most)
{
    field = container(field, cJSON_Object, 0, most);
    JSON_FOREACH (member, field.json)
        refuse_split_figure(field, member);
    return field;
}

Field field_list(Field field, size_t fewest, size_t most)
{
    return container(field, cJSON_Array, fewest, most);
}

const char *field_text(Field field, size_t longest)
{
    if (!expect(&field, cJSON_String))
        return "";
    size_t characters = 0;
    for (const char *at = field.json->valuestring; *at; at++)
        characters += (*at & 0xC0) != 0x80;
    if (characters <= longest)
        return arena_strdup(field.arena, field.json->valuestring);
    field_refuse(field, "has %zu characters; the limit is %zu", characters, longest);
    return "";
}

const char *field_name(Field field, size_t longest, const char *fallback)
{
    const char *text = field_text(field, longest);
    if (field.json && is_blank(text))
        field_refuse(field, "must not be empty");
    return field.json ? text : fallback;
}

const char *field_object_name(Field field, size_t longest)
{
    const char *name = field_name(field, longest, "");
    for (const char *part = name; *name; part++) { /* the step skips a dot; an absent name is not checked */
        size_t length = strspn(part, ALPHANUMERIC "-");
        if (!length || *part == '-' || part[length - 1] == '-' || (part[length] && part[length] != '.'))
            field_refuse(field, "\"%s\" is not a Kubernetes name: lower-case letters and digits, with - or . between",
                         name);
        part += length;
        if (*part != '.')
            break;
    }
    return name;
}

int field_choice(Field field, const char *const choices[])
{
    int choice = expect(&field, cJSON_String) ? position(field.json->valuestring, choices) : 0;
    if (choice >= 0)
        return choice;
    field_refuse(field, "\"%.64s\" is not one of %s", field.json->valuestring, join(choices, field.scratch));
    return 0;
}

bool field_flag(Field field, bool fallback)
{
    return expect(&field, cJSON_True | cJSON_False) ? cJSON_IsTrue(field.json) : fallback;
}

int64_t field_integer(Field field, int64_t least, int64_t most, int64_t fallback)
{
    if (!expect(&field, cJSON_Number))
        return fallback;
    double number = field.json->valuedouble;
    if (number == trunc(number) && number >= (double)least && number <= (double)most)
        return (int64_t)number;
    field_refuse(field, "must be a whole number from %lld to %lld", (long long)least, (long long)most);
    return fallback;
}

Pairs field_pairs(Field field, size_t most, size_t longest)
{
    field = field_map(field, most);
    for (Field member = field_first(field); member.json; member = field_next(field, member))
        if (!cJSON_IsNull(member.json))
            field_text(member, longest);
    return json_to_pairs(field.json, field.arena);
}

void field_unique(Field list, Field element, const char *key)
{
    const char *value = json_string(element.json, key);
    if (*value && json_find(list.json, key, value) != element.json)
        field_refuse(field_optional(element, key), "\"%s\" is given twice", value);
}

Metadata field_metadata(Field resource)
{
    resource = field_object(resource, NAMES("apiVersion", "kind", "metadata", "spec", "status"));
    if (!resource.json)
        field_refuse(resource, "there is no resource");
    Field metadata = field_map(field_required(resource, "metadata"), SIZE_MAX);
    field_object_name(field_required(metadata, "name"), RESOURCE_NAME_LIMIT);
    Metadata result = {
        .name = arena_strdup(resource.arena, json_string(metadata.json, "name")),
        .uid = arena_strdup(resource.arena, json_string(metadata.json, "uid")),
        .generation = json_integer(metadata.json, "generation", 0),
    };
    /* A file has none. */
    (void)timestamp_parse(json_string(metadata.json, "creationTimestamp"), &result.created, &(Error){0});
    return result;
}

int64_t field_duration(Field field, int64_t fallback)
{
    Error error;
    int64_t seconds = fallback;
    if (field.json && duration_parse(field_name(field, DURATION_LENGTH, ""), &seconds, &error) < 0)
        field_refuse(field, "%s", error.message);
    return seconds;
}
