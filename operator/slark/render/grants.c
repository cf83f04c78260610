#include "slark/render/grants.h"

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
