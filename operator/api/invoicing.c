#include "api/private.h"
#include "base/text.h"

/* Limits of crds/costmodels.yaml. */
enum { SHARE_LIMIT = 32, WEIGHT_LIMIT = 1024, NAME_LENGTH = 128 };

static void decode_weights(Field map, Share *share)
{
    bool any = false;
    map = field_map(map, WEIGHT_LIMIT);
    FIELD_ALLOCATE(&share->weights, map);
    for (Field field = field_first(map); field.json; field = field_next(map, field)) {
        Weight *weight = &share->weights.items[field.index];
        *weight = (Weight){arena_strdup(map.arena, field.json->string), field_decimal(field, false)};
        any |= weight->weight.units > 0;
        if (!*weight->payer)
            field_refuse(map, "a payer's name is empty; the payer of what has none is __unattributed__");
    }
    if (!any)
        field_refuse(map, "needs a payer with a weight above 0");
}

static void decode_share(Field field, Share *share)
{
    field = field_object(field, NAMES("name", "namespaces", "items", "split", "weights"));
    share->name = field_name(field_required(field, "name"), NAME_LENGTH, "");
    share->namespaces = field_values(field_required(field, "namespaces"));
    share->items = field_items(field_optional(field, "items"), 1);
    Field split = field_optional(field, "split"), weights = field_optional(field, "weights");
    share->split = weights.json ? SPLIT_WEIGHTS : (Split)field_choice(split, NAMES("Usage", "Even"));
    if (split.json && weights.json)
        field_refuse(field, "has both split and weights; give one");
    if (weights.json)
        decode_weights(weights, share);
}

static void decode_payer(Field field, Invoicing *invoicing)
{
    const char *by = field_name(field, NAME_LENGTH, "project");
    invoicing->dimension = text_or(text_after(by, "dim:"), "");
    invoicing->by = *invoicing->dimension ? BY_DIMENSION : text_equal(by, "namespace") ? BY_NAMESPACE : BY_PROJECT;
    if (invoicing->by == BY_PROJECT && !text_equal(by, "project"))
        field_refuse(field, "\"%s\" is not project, namespace or dim:NAME", by);
}

void field_invoicing(Field field, Invoicing *invoicing)
{
    *invoicing = (Invoicing){.enabled = field.json != NULL};
    field.problem = &invoicing->problem;
    field = field_object(field, NAMES("by", "from", "closeThrough", "closeAfter", "cluster", "shares"));
    decode_payer(field_optional(field, "by"), invoicing);
    invoicing->from = field_month(field_optional(field, "from"));
    invoicing->close_through = field_month(field_optional(field, "closeThrough"));
    invoicing->close_after = field_duration(field_optional(field, "closeAfter"), NO_DELAY);
    invoicing->cluster = field_name(field_optional(field, "cluster"), OBJECT_NAME_LENGTH, "");

    Field shares = field_list(field_optional(field, "shares"), 0, SHARE_LIMIT);
    FIELD_ALLOCATE(&invoicing->shares, shares);
    for (Field share = field_first(shares); share.json; share = field_next(shares, share)) {
        decode_share(share, &invoicing->shares.items[share.index]);
        field_unique(shares, share, "name");
    }

    AUTO(json_freep) cJSON *rules = cJSON_CreateObject();
    for (const char *const *name = NAMES("by", "shares"); *name; name++)
        if (field_optional(field, *name).json)
            json_set(rules, *name, cJSON_Duplicate(json_member(field.json, *name), true));
    invoicing->rules = json_print_to(rules, field.arena);
}

int invoicing_decode(const cJSON *rules, Arena *arena, Invoicing *invoicing, Error *error)
{
    AUTO(arena_done) Arena scratch = {0};
    field_invoicing((Field){.json = rules, .path = "invoicing", .arena = arena, .scratch = &scratch}, invoicing);
    return invoicing->problem.message ? error_set(error, ERROR_INVALID, "%s", invoicing->problem.message) : 0;
}

const char *invoicing_column(const Invoicing *invoicing, Arena *arena)
{
    return invoicing->by == BY_PROJECT     ? "project"
           : invoicing->by == BY_NAMESPACE ? "namespace"
                                           : arena_printf(arena, "dim:%s", invoicing->dimension);
}
