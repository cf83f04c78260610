#include "slark/render/statements.h"

#include "base/crypto.h"
#include "base/text.h"
#include "json/canonical.h"

/* A copy in which a number is text, a query has no space around it, and no member is empty. NULL if nothing is left. */
static cJSON *plain_copy(const cJSON *value)
{
    if (cJSON_IsObject(value)) {
        AUTO(json_freep) cJSON *copy = cJSON_CreateObject();
        JSON_FOREACH (member, value) {
            cJSON *plain = plain_copy(member);
            if (plain)
                cJSON_AddItemToObject(copy, member->string, plain);
        }
        return copy->child ? TAKE(copy) : NULL;
    }
    if (cJSON_IsArray(value))
        return value->child ? cJSON_Duplicate(value, true) : NULL;
    AUTO(buffer_done) Buffer text = {0};
    if (cJSON_IsString(value))
        buffer_add(&text, value->valuestring);
    else if (!cJSON_IsNull(value))
        json_print(value, &text);
    if (text_equal(value->string, "query"))
        buffer_trim(&text);
    return text.length ? cJSON_CreateString(text.data) : NULL;
}

/* As in a BillingItem, one language stands in for the other, and `fallback` for both. */
static void complete_translation(cJSON *parent, const char *name, const char *fallback, Arena *arena)
{
    const cJSON *given = json_member(parent, name);
    const char *en =
        arena_strdup(arena, text_or(json_string(given, "en"), text_or(json_string(given, "zh"), fallback)));
    const char *zh = arena_strdup(arena, text_or(json_string(given, "zh"), en));
    json_set_string(parent, arena_printf(arena, "%s.en", name), en);
    json_set_string(parent, arena_printf(arena, "%s.zh", name), zh);
}

static void add_digest(const cJSON *statement, Arena *arena, Strings *digests)
{
    AUTO(buffer_done) Buffer text = {0};
    json_print_canonical(statement, &text);
    *ARRAY_PUSH(digests) = arena_strdup(arena, digest_of(text.data, text.length).text);
}

void statements_add(ObjectKind kind, const cJSON *entry, Arena *arena, Strings *digests)
{
    AUTO(arena_done) Arena scratch = {0};
    AUTO(json_freep) cJSON *statement = plain_copy(entry);
    const cJSON *methods = kind == OBJECT_DISPLAY ? json_member(entry, "methods") : NULL;
    if (kind == OBJECT_DISPLAY)
        complete_translation(statement, "displayname", json_string(statement, "name"), &scratch);
    if (!json_first(methods))
        add_digest(statement, arena, digests);
    JSON_FOREACH (method, methods) {
        cJSON *only = json_set(statement, "methods", plain_copy(method));
        complete_translation(only, "displayname", json_string(only, "name"), &scratch);
        complete_translation(only, "unit", "", &scratch);
        add_digest(statement, arena, digests);
    }
}
