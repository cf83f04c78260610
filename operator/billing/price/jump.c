#include "billing/price/jump.h"

#include "base/map.h"
#include "base/timestamp.h"
#include "billing/price/price.h"

/* No price is negative, and none has decimals enough for the division to round. */
static bool is_jump(Decimal from, Decimal to)
{
    return from.units != to.units && (from.units / JUMP_FACTOR >= to.units || to.units / JUMP_FACTOR >= from.units);
}

static const char *describe(const Override *override, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    override_describe(override, &text);
    return arena_printf(arena, " for %.300s", buffer_text(&text));
}

typedef struct {
    const CostModel *model;
    int64_t hour;
    Arena *arena;
    Strings messages;
} Jumps;

static void compare(Jumps *jumps, const Price *price, const char *part, Decimal from, Decimal to)
{
    if (is_jump(from, to))
        *ARRAY_PUSH(&jumps->messages) =
            arena_printf(jumps->arena,
                         "the price of %s/%s%s goes from %s to %s %s at %s; if that is a slip, mend it before then, or "
                         "later with a correction",
                         price->item, price->method, part, decimal_format(from).text, decimal_format(to).text,
                         jumps->model->currency, timestamp_format(jumps->hour).text);
}

static void compare_overrides(Jumps *jumps, const Price *was, const Price *is)
{
    AUTO(map_done) Map former = {0};
    ARRAY_FOREACH (override, &was->tariff.overrides) {
        MapEntry *entry = map_entry(&former, describe(override, jumps->arena));
        entry->value = entry->value ? entry->value : override;
    }
    ARRAY_FOREACH (override, &is->tariff.overrides) {
        const char *part = describe(override, jumps->arena);
        const Override *earlier = map_remove(&former, part);
        compare(jumps, is, part, earlier ? earlier->price : was->tariff.price, override->price);
    }
    MAP_FOREACH (gone, &former)
        compare(jumps, is, gone->key, ((const Override *)gone->value)->price, is->tariff.price);
}

Strings price_jumps(const CostModel *before, const CostModel *after, int64_t hour, Arena *arena)
{
    Jumps jumps = {.model = after, .hour = hour, .arena = arena};
    if (before->problem.message || after->problem.message)
        return jumps.messages;
    ARRAY_FOREACH (is, &after->prices) {
        const Price *was = price_at(before, is->item, is->method, hour);
        if (is != price_at(after, is->item, is->method, hour) || !was || was->problem.message || is->problem.message)
            continue;
        compare(&jumps, is, "", was->tariff.price, is->tariff.price);
        compare_overrides(&jumps, was, is);
    }
    return jumps.messages;
}
