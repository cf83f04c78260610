#include "billing/meter/extras.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "billing/price/price.h"

static Recipe recipe_for(const Recipe *recipe, MappedQuery query)
{
    return (Recipe){.usage = query,
                    .labels = {"", query.mappers},
                    .coverage = "",
                    .gaps = "",
                    .type = recipe->type,
                    .combine = recipe->combine,
                    .step = recipe->step};
}

Recipe capacity_recipe(const Recipe *recipe)
{
    const Mappers mappers = {recipe->capacity.by, "", recipe->usage.mappers.cluster, ""};
    Recipe capacity = recipe_for(recipe, (MappedQuery){recipe->capacity.query, mappers});
    capacity.labels = capacity.usage;
    capacity.combine = COMBINE_MAX;
    capacity.mappers = (AttributeMappers){"", recipe->mappers.device, recipe->mappers.node};
    return capacity;
}

Recipe used_recipe(const Recipe *recipe)
{
    return recipe_for(recipe, (MappedQuery){recipe->used, recipe->usage.mappers});
}

/* Maps each value of capacity.by to the quantity that fills it. */
static int sum_fills(const Usage *usage, const Fills *fills, int64_t divisor, Map *filled, Error *error)
{
    ARRAY_FOREACH (fill, fills) {
        Decimal before, after;
        if (plain_quantity(usage->type, usage->step, divisor, fill->before, &before, error) < 0 ||
            plain_quantity(usage->type, usage->step, divisor, fill->after, &after, error) < 0)
            return -1;
        const Decimal part = {after.units - before.units};
        if (part.units && decimal_add(map_value(filled, fill->by, sizeof part), part, error) < 0)
            return -1;
    }
    return 0;
}

static int add_idle(Usage *usage, const Resource *capacity, const Decimal *filled, int64_t divisor, Error *error)
{
    Decimal quantity;
    if (plain_quantity(usage->type, usage->step, divisor, capacity->sum, &quantity, error) < 0)
        return -1;
    quantity.units -= filled ? filled->units : 0;
    if (quantity.units <= 0)
        return 0;

    Arena *arena = &usage->arena;
    Resource idle = {.account = {IDLE, IDLE, arena_strdup(arena, capacity->account.labels), ""},
                     .name = arena_strdup(arena, capacity->name),
                     .points = capacity->points};
    if (capacity->attributes) {
        usage_attributes(usage, &idle)->device = arena_strdup(arena, capacity->attributes->device);
        idle.attributes->node = arena_strdup(arena, capacity->attributes->node);
    }
    /* The sum of points that gives exactly this quantity. */
    DecimalUnits steps = usage->type == METER_GAUGE ? HOUR / usage->step : 1;
    if (decimal_scale(quantity, steps * divisor, 1, DECIMAL_PLACES, &idle.sum, error) < 0)
        return -1;
    *ARRAY_PUSH(&usage->resources) = idle;
    return 0;
}

int usage_add_idle(Usage *usage, const Fills *fills, const Usage *capacity, const char *by, int64_t divisor,
                   Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(map_done_values) Map filled = {0};
    if (sum_fills(usage, fills, divisor, &filled, error) < 0)
        return -1;
    if (map_has(&filled, ""))
        usage_miss(usage, arena_printf(&arena,
                                       "some usage lacks the label \"%s\" of capacity.by, and counts as idle too", by));
    free(map_remove(&filled, ""));

    ARRAY_FOREACH (resource, &capacity->resources) {
        AUTO(freep) Decimal *quantity = map_remove(&filled, resource->name);
        if (add_idle(usage, resource, quantity, divisor, error) < 0)
            return error_wrap(error, "the capacity of %.200s", resource->name);
    }
    if (!capacity->resources.count && map_count(&filled))
        usage_miss(usage, "the capacity query gave nothing, so no idle cost is billed: check meter.capacity");
    else if (map_count(&filled))
        usage_note(
            usage,
            arena_printf(&arena,
                         "%zu values of \"%s\", such as \"%.100s\", have usage and no capacity, and so no idle line",
                         map_count(&filled), by, map_least_key(&filled)));
    return 0;
}

static const char *key_of(const Resource *resource, Buffer *key)
{
    buffer_truncate(key, 0);
    buffer_printf(key, "%s\xFF%s\xFF%s", resource->account.project, resource->account.namespace, resource->name);
    return key->data;
}

void usage_add_readings(Usage *usage, const Usage *used)
{
    AUTO(map_done) Map readings = {0};
    AUTO(buffer_done) Buffer key = {0};
    ARRAY_FOREACH (reading, &used->resources)
        map_entry(&readings, key_of(reading, &key))->value = &reading->sum;
    ARRAY_FOREACH (resource, &usage->resources) {
        const Decimal *sum = map_get(&readings, key_of(resource, &key));
        if (sum)
            resource->used = memcpy(arena_alloc(&usage->arena, 1, sizeof *sum), sum, sizeof *sum);
    }
}
