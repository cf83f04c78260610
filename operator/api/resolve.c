/* Holds a price to the BillingItem that it names. */
#include "api/costmodel.h"
#include "api/field.h"
#include "base/text.h"

static const Method *resolve_method(Field entry, const Price *price, const BillingItem *item)
{
    if (!item || item->problem.message) {
        field_refuse(field_optional(entry, "item"), "BillingItem %s %s%s", price->item,
                     item ? "is invalid: " : "does not exist", item ? item->problem.message : "");
        return NULL;
    }
    const Method *method = billing_item_method(item, price->method);
    if (!method) {
        AUTO(buffer_done) Buffer names = {0};
        ARRAY_FOREACH (other, &item->methods) {
            buffer_separate(&names, ", ");
            buffer_add(&names, other->name);
        }
        field_refuse(field_optional(entry, "method"), "BillingItem %s has no method %s; it has %s", item->name,
                     price->method, buffer_text(&names));
    } else if (!method->enabled) {
        field_refuse(field_optional(entry, "method"), "method %s of BillingItem %s is disabled", method->name,
                     item->name);
    }
    return method;
}

static void check_label_overrides(Field entry, const Price *price, const Method *method)
{
    if (!method_is_quota(method) && !text_empty(method->labels.query))
        return;
    ARRAY_FOREACH (override, &price->tariff.overrides) {
        const char *name =
            arena_printf(entry.scratch, "overrides[%td].labels", override - price->tariff.overrides.items);
        if (override->labels.count)
            field_refuse(field_optional(entry, name), "a label override cannot match: method %s of BillingItem %s %s",
                         method->name, price->item,
                         method_is_quota(method) ? "is a quota (kind: Project)" : "has no labels query");
    }
}

static void check_switches(Field entry, const Price *price, const Method *method)
{
    if (price->idle && text_empty(method->meter.capacity.query))
        field_refuse(field_optional(entry, "idle"), "method %s of BillingItem %s has no meter.capacity", method->name,
                     price->item);
    if (price->efficiency && text_empty(method->meter.used))
        field_refuse(field_optional(entry, "efficiency"), "method %s of BillingItem %s has no meter.used", method->name,
                     price->item);
}

const Method *cost_model_resolve(const CostModel *model, const Price *price, const BillingItem *item, Arena *arena,
                                 Problem *problem)
{
    AUTO(arena_done) Arena scratch = {0};
    Problem found = {arena_strdup(arena, price->problem.field), arena_strdup(arena, price->problem.message)};
    Field entry = {.problem = &found, .arena = arena, .scratch = &scratch};
    entry.path = arena_printf(&scratch, "spec.prices[%td]", price - model->prices.items);
    const Method *method = resolve_method(entry, price, item);
    if (method) {
        check_label_overrides(entry, price, method);
        check_switches(entry, price, method);
    }
    *problem = found;
    return found.message ? NULL : method;
}
