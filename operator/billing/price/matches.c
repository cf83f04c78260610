#include "billing/price/matches.h"

#include <string.h>

#include "base/text.h"

enum { VALUES_LISTED = 10 };

void matches_add(Matches *matches, const char *cluster, const Account *account)
{
    AUTO(buffer_done) Buffer key = {0};
    buffer_printf(&key, "%s\xFF%s\xFF%s\xFF%s\xFF%s", cluster, account->project, account->namespace, account->labels,
                  text_or(account->dimensions, ""));
    MapEntry *entry = map_entry(&matches->accounts, key.data);
    if (entry->value)
        return;
    Payer *payer = entry->value = arena_alloc(&matches->arena, 1, sizeof *payer);
    *payer = payer_of(account, cluster, &matches->arena);

    bool taken = false;
    ARRAY_FOREACH (override, &matches->tariff->overrides) {
        size_t index = (size_t)(override - matches->tariff->overrides.items);
        if (index == matches->matched.count)
            ARRAY_PUSH(&matches->matched);
        Override known = *override;
        known.dimensions.count = account->dimensions ? known.dimensions.count : 0;
        bool fits = !taken && override_fits_payer(&known, payer);
        matches->matched.items[index] |= fits;
        taken |= fits && !override_is_timed(override) && known.dimensions.count == override->dimensions.count;
    }
}

bool matches_has_all(const Matches *matches)
{
    ARRAY_FOREACH (matched, &matches->matched)
        if (!*matched)
            return false;
    return matches->matched.count == matches->tariff->overrides.count;
}

typedef enum { PART_LABEL, PART_DIMENSION, PART_PROJECT, PART_NAMESPACE, PART_CLUSTER } Part;

static void list_values(const Matches *matches, Part part, const char *name, Buffer *message)
{
    AUTO(map_done) Map distinct = {0};
    MAP_FOREACH (entry, &matches->accounts) {
        const Payer *payer = entry->value;
        const char *const values[] = {pairs_get(&payer->labels, name), pairs_get(&payer->dimensions, name),
                                      payer->project, payer->namespace, payer->cluster};
        const char *value = values[part];
        if (!text_empty(value))
            map_entry(&distinct, value);
    }
    AUTO(array_done) Strings values = map_sorted_keys(&distinct);

    buffer_printf(message, values.count ? "; %s was" : "; no resource had %s", name);
    for (size_t i = 0; i < values.count && i < VALUES_LISTED; i++)
        buffer_printf(message, "%s \"%s\"", i ? "," : "", values.items[i]);
    if (values.count > VALUES_LISTED)
        buffer_printf(message, " and %zu more", values.count - VALUES_LISTED);
}

/* Of one that priced nothing: why, if it fits some account all the same, or NULL. */
static const char *explain_shadow(const Matches *matches, const Override *override)
{
    const char *cause = NULL;
    MAP_FOREACH (entry, &matches->accounts) {
        const Payer *payer = entry->value;
        if (!override_fits_payer(override, payer))
            continue;
        if (!text_equal(payer->namespace, IDLE))
            return " never applies, as an earlier override matches first";
        cause = " matches only idle capacity, which an earlier override takes";
    }
    return cause;
}

bool matches_explain_miss(const Matches *matches, size_t index, Buffer *message)
{
    if (index < matches->matched.count && matches->matched.items[index])
        return false;
    const Override *override = &matches->tariff->overrides.items[index];
    override_describe(override, message);
    const char *shadow = explain_shadow(matches, override);
    if (shadow) {
        buffer_add(message, shadow);
        return true;
    }
    buffer_add(message, " matches nothing");
    ARRAY_FOREACH (label, &override->labels)
        list_values(matches, PART_LABEL, label->name, message);
    ARRAY_FOREACH (dimension, &override->dimensions)
        list_values(matches, PART_DIMENSION, dimension->name, message);
    if (override->clusters.count)
        list_values(matches, PART_CLUSTER, "cluster", message);
    if (override->projects.count)
        list_values(matches, PART_PROJECT, "project", message);
    if (override->namespaces.count)
        list_values(matches, PART_NAMESPACE, "namespace", message);
    return true;
}

void matches_done(Matches *matches)
{
    map_done(&matches->accounts);
    arena_done(&matches->arena);
    array_done(&matches->matched);
}
