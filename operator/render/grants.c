#include "render/grants.h"

#include "base/text.h"

static Claims *claims_copy(const Claims *claims, Arena *arena)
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

static bool claims_equal(const Claims *left, const Claims *right)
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

static const BillingItem *with_grant(const Grants *grants, const BillingItem *item, Arena *arena)
{
    const Claims *granted = map_get(&grants->claims, item->uid);
    if (!granted)
        return item;
    BillingItem *copy = arena_alloc(arena, 1, sizeof *copy);
    *copy = *item;
    copy->held = *claims_copy(granted, arena);
    return copy;
}

Verdicts grants_resolve(Grants *grants, const BillingItems *items, Arena *arena)
{
    AUTO(array_done) BillingItems current = {0};
    ARRAY_FOREACH (item, items)
        *ARRAY_PUSH(&current) = with_grant(grants, *item, arena);
    Verdicts verdicts = claims_resolve(&current);

    grants_done(grants);
    for (size_t i = 0; i < items->count; i++) {
        const Claims *granted = &verdicts.verdicts.items[i].claims;
        if (!claims_equal(granted, &items->items[i]->held))
            map_entry(&grants->claims, items->items[i]->uid)->value = claims_copy(granted, &grants->arena);
    }
    return verdicts;
}

void grants_done(Grants *grants)
{
    map_done(&grants->claims);
    arena_done(&grants->arena);
    *grants = (Grants){0};
}
