#include "billing/price/override.h"

#include "base/text.h"

Payer payer_of(const Account *account, const char *cluster, Arena *arena)
{
    return (Payer){arena_strdup(arena, text_or(cluster, "")), arena_strdup(arena, account->project),
                   arena_strdup(arena, account->namespace), json_parse_pairs(account->labels, arena),
                   json_parse_pairs(account->dimensions, arena)};
}

static bool admits(const Strings *values, const char *value)
{
    return !values->count || strings_contain(values, value);
}

bool override_fits_payer(const Override *override, const Payer *payer)
{
    return admits(&override->clusters, payer->cluster) && admits(&override->projects, payer->project) &&
           admits(&override->namespaces, payer->namespace) && labels_match(&override->labels, &payer->labels) &&
           labels_match(&override->dimensions, &payer->dimensions);
}

static bool fits_time(const Override *override, WeekTime time)
{
    bool begun = time.hour >= override->from_hour, ended = time.hour >= override->to_hour;
    return (!override->days || override->days >> time.weekday & 1) &&
           (override->from_hour < override->to_hour ? begun && !ended : begun || !ended);
}

int terms_match(const Terms *terms, const Account *account, WeekTime time)
{
    const Tariff *tariff = &terms->tariff;
    if (!tariff->overrides.count)
        return NO_OVERRIDE;
    AUTO(arena_done) Arena arena = {0};
    const Payer payer = payer_of(account, terms->cluster, &arena);
    ARRAY_FOREACH (override, &tariff->overrides)
        if (fits_time(override, time) && override_fits_payer(override, &payer))
            return (int)(override - tariff->overrides.items);
    return NO_OVERRIDE;
}

bool tariff_needs_labels(const Tariff *tariff)
{
    ARRAY_FOREACH (override, &tariff->overrides)
        if (override->labels.count)
            return true;
    return false;
}

static void describe_part(const char *name, const Strings *values, size_t start, Buffer *out)
{
    if (!values->count)
        return;
    buffer_printf(out, "%s%s in (", out->length > start ? ", " : "", name);
    ARRAY_FOREACH (value, values)
        buffer_printf(out, "%s%s", value == values->items ? "" : ", ", *value);
    buffer_add_char(out, ')');
}

void override_describe(const Override *override, Buffer *out)
{
    size_t start = out->length;
    ARRAY_FOREACH (label, &override->labels)
        describe_part(label->name, &label->values, start, out);
    AUTO(arena_done) Arena arena = {0};
    ARRAY_FOREACH (dimension, &override->dimensions)
        describe_part(arena_printf(&arena, "dim:%s", dimension->name), &dimension->values, start, out);
    describe_part("project", &override->projects, start, out);
    describe_part("namespace", &override->namespaces, start, out);
    describe_part("cluster", &override->clusters, start, out);
    AUTO(array_done) Strings days = override_days(override);
    describe_part("day", &days, start, out);
    if (override->from_hour != override->to_hour)
        buffer_printf(out, "%shours %02d-%02d", out->length > start ? ", " : "", override->from_hour,
                      override->to_hour);
}
