#include "json/json.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/thread.h"

static void *allocate(size_t size)
{
    return xrealloc(NULL, 1, size);
}

/* With this allocator no cJSON call fails for lack of memory, so none is checked for it. */
__attribute__((constructor)) static void install_allocator(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = free});
}

/* Each value but the outermost follows a comma or an opening bracket. An empty pair of brackets counts as one too. */
static size_t count_values(const char *text, size_t length)
{
    size_t count = 0;
    bool in_string = false;
    for (size_t i = 0; i < length; i++) {
        in_string ^= text[i] == '"';
        if (in_string)
            i += text[i] == '\\';
        else
            count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return count;
}

cJSON *json_parse(const char *text, size_t length, Error *error)
{
    if (length > JSON_VALUE_LIMIT && count_values(text, length) > JSON_VALUE_LIMIT) {
        error_fill(error, ERROR_INVALID, "JSON of more than %d values", JSON_VALUE_LIMIT);
        return NULL;
    }
    /* Every parse writes one global error slot. */
    static pthread_mutex_t parser_mutex = PTHREAD_MUTEX_INITIALIZER;
    LOCKED(&parser_mutex);
    const char *end = text;
    AUTO(json_freep) cJSON *value = cJSON_ParseWithLengthOpts(text, length, &end, false);
    while (value && end < text + length && isspace((unsigned char)*end))
        end++;
    if (value && end == text + length)
        return TAKE(value);
    error_fill(error, ERROR_INVALID, "not valid JSON at byte %td", end - text);
    return NULL;
}

void json_freep(cJSON **value)
{
    cJSON_Delete(*value);
    *value = NULL;
}

cJSON *json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

static cJSON *member_named(const cJSON *object, const char *name, size_t length)
{
    JSON_FOREACH (member, cJSON_IsObject(object) ? object : NULL)
        if (strncmp(member->string, name, length) == 0 && !member->string[length])
            return member;
    return NULL;
}

cJSON *json_member(const cJSON *object, const char *name)
{
    return member_named(object, name, strlen(name));
}

cJSON *json_get(const cJSON *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
        object = member_named(object, path, (size_t)(dot - path));
    return json_member(object, path);
}

const char *json_string(const cJSON *object, const char *path)
{
    return text_or(cJSON_GetStringValue(json_get(object, path)), "");
}

const char *json_entry(const cJSON *object, const char *path, const char *name)
{
    return cJSON_GetStringValue(json_member(json_get(object, path), name));
}

int64_t json_integer(const cJSON *object, const char *path, int64_t fallback)
{
    const cJSON *value = json_get(object, path);
    bool fits = value && cJSON_IsNumber(value) && value->valuedouble > -9e18 && value->valuedouble < 9e18;
    return fits ? (int64_t)value->valuedouble : fallback;
}

bool json_true(const cJSON *object, const char *path)
{
    return cJSON_IsTrue(json_get(object, path));
}

cJSON *json_find(const cJSON *array, const char *key, const char *value)
{
    JSON_FOREACH (element, array)
        if (text_equal(json_string(element, key), value))
            return element;
    return NULL;
}

/* cJSON_Compare takes time exponential in the depth, and compares numbers loosely. */
bool json_equal(const cJSON *left, const cJSON *right)
{
    if (!left || !right)
        return left == right;
    if ((left->type & 0xFF) != (right->type & 0xFF))
        return false;
    if (cJSON_IsNumber(left))
        return left->valuedouble == right->valuedouble;
    const cJSON *other = right->child;
    JSON_FOREACH (child, left) {
        if (!other || !json_equal(child, cJSON_IsObject(left) ? json_member(right, child->string) : other))
            return false;
        other = other->next;
    }
    return !other && text_equal(left->valuestring, right->valuestring);
}

Strings json_to_strings(const cJSON *array, Arena *arena)
{
    Strings strings = {.items = arena_alloc(arena, (size_t)cJSON_GetArraySize(array), sizeof *strings.items)};
    JSON_FOREACH (element, array)
        if (cJSON_IsString(element))
            strings.items[strings.count++] = arena_strdup(arena, element->valuestring);
    return strings;
}

Pairs json_to_pairs(const cJSON *object, Arena *arena)
{
    Pairs pairs = {.items = arena_alloc(arena, (size_t)cJSON_GetArraySize(object), sizeof *pairs.items)};
    JSON_FOREACH (member, object)
        if (member->string && cJSON_IsString(member))
            pairs.items[pairs.count++] =
                (Pair){arena_strdup(arena, member->string), arena_strdup(arena, member->valuestring)};
    pairs_sort(&pairs);
    return pairs;
}

cJSON *json_from_strings(const Strings *strings)
{
    cJSON *array = cJSON_CreateArray();
    ARRAY_FOREACH (text, strings)
        cJSON_AddItemToArray(array, cJSON_CreateString(*text));
    return array;
}

cJSON *json_from_pairs(const Pairs *pairs)
{
    cJSON *object = cJSON_CreateObject();
    ARRAY_FOREACH (pair, pairs)
        cJSON_AddStringToObject(object, pair->name, pair->value);
    return object;
}

cJSON *json_set(cJSON *object, const char *path, cJSON *value)
{
    AUTO(freep) char *names = xstrdup(path);
    char *name = names;
    for (char *dot; (dot = strchr(name, '.')); name = dot + 1) {
        *dot = '\0';
        cJSON *child = json_member(object, name);
        object = cJSON_IsObject(child) ? child : json_set(object, name, cJSON_CreateObject());
    }
    cJSON_DeleteItemFromObjectCaseSensitive(object, name);
    cJSON_AddItemToObject(object, name, value);
    return value;
}

void json_set_string(cJSON *object, const char *path, const char *text)
{
    json_set(object, path, cJSON_CreateString(text ? text : ""));
}

void json_set_integer(cJSON *object, const char *path, int64_t number)
{
    json_set(object, path, cJSON_CreateNumber((double)number));
}

cJSON *json_push_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

const char *json_print_pairs(Pairs *pairs, Arena *arena)
{
    pairs_sort(pairs);
    AUTO(json_freep) cJSON *object = json_from_pairs(pairs);
    return pairs->count ? json_print_to(object, arena) : "";
}

Pairs json_parse_pairs(const char *text, Arena *arena)
{
    AUTO(json_freep) cJSON *object = text_empty(text) ? NULL : json_parse(text, strlen(text), &(Error){0});
    return json_to_pairs(object, arena);
}
