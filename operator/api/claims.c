#include "api/claims.h"

#include "base/text.h"

Claims claims_decode(const cJSON *json, Arena *arena)
{
    const cJSON *records = json_member(json, "records");
    Claims claims = {
        .category = arena_strdup(arena, json_string(json, "category")),
        .keys = json_to_strings(json_member(json, "items"), arena),
        .records.items = arena_alloc(arena, (size_t)cJSON_GetArraySize(records), sizeof(RecordClaim)),
    };
    JSON_FOREACH (record, records)
        claims.records.items[claims.records.count++] = (RecordClaim){
            .name = arena_strdup(arena, json_string(record, "name")),
            .digest = arena_strdup(arena, json_string(record, "digest")),
            .written = json_true(record, "written"),
        };
    return claims;
}

cJSON *claims_encode(const Claims *claims)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "category", claims->category);
    json_set(json, "items", json_from_strings(&claims->keys));
    cJSON *records = cJSON_AddArrayToObject(json, "records");
    ARRAY_FOREACH (record, &claims->records) {
        cJSON *entry = json_push_object(records);
        json_set_string(entry, "name", record->name);
        json_set_string(entry, "digest", record->digest);
        cJSON_AddBoolToObject(entry, "written", record->written);
    }
    return json;
}

Claims *claims_copy(const Claims *claims, Arena *arena)
{
    Claims *copy = arena_alloc(arena, 1, sizeof *copy);
    copy->category = arena_strdup(arena, claims->category);
    copy->keys.items = arena_alloc(arena, claims->keys.count, sizeof *copy->keys.items);
    ARRAY_FOREACH (key, &claims->keys)
        copy->keys.items[copy->keys.count++] = arena_strdup(arena, *key);
    copy->records.items = arena_alloc(arena, claims->records.count, sizeof *copy->records.items);
    ARRAY_FOREACH (record, &claims->records)
        copy->records.items[copy->records.count++] =
            (RecordClaim){arena_strdup(arena, record->name), arena_strdup(arena, record->digest), record->written};
    return copy;
}

bool claims_equal(const Claims *left, const Claims *right)
{
    if (!text_equal(left->category, right->category) || left->keys.count != right->keys.count ||
        left->records.count != right->records.count)
        return false;
    for (size_t i = 0; i < left->keys.count; i++)
        if (!text_equal(left->keys.items[i], right->keys.items[i]))
            return false;
    for (size_t i = 0; i < left->records.count; i++) {
        const RecordClaim *one = &left->records.items[i], *other = &right->records.items[i];
        if (!text_equal(one->name, other->name) || !text_equal(one->digest, other->digest) ||
            one->written != other->written)
            return false;
    }
    return true;
}
