#include "billing/price/matches.h"

#include <string.h>

#include "base/text.h"

enum { VALUES_LISTED = 10 };

typedef struct {
    Account account;
    Pairs labels;
} Seen;

void matches_add(Matches *matches, const Account *account)
{
    AUTO(buffer_done) Buffer key = {0};
    buffer_printf(&key, "%s\xFF%s\xFF%s", account->project, account->namespace, account->labels);
    MapEntry *entry = map_entry(&matches->accounts, key.data);
    if (entry->value)
        return;

    Arena *arena = &matches->arena;
    Error error;
    AUTO(json_freep) cJSON *labels = json_parse(account->labels, strlen(account->labels), &error);
    Seen *seen = entry->value = arena_alloc(arena, 1, sizeof *seen);
    *seen = (Seen){{arena_strdup(arena, account->project), arena_strdup(arena, account->namespace),
                    arena_strdup(arena, account->labels)},
                   json_to_pairs(labels, arena)};

    while (matches->matched.count < matches->tariff->overrides.count)
        ARRAY_PUSH(&matches->matched);
    int override = tariff_match(matches->tariff, account);
    if (override != NO_OVERRIDE)
        matches->matched.items[override] = true;
}

typedef enum { PART_LABEL, PART_PROJECT, PART_NAMESPACE } Part;

static void list_values(const Matches *matches, Part part, const char *name, Buffer *message)
{
    AUTO(map_done) Map distinct = {0};
    MAP_FOREACH (entry, &matches->accounts) {
        const Seen *seen = entry->value;
        const char *value = part == PART_LABEL     ? pairs_get(&seen->labels, name)
                            : part == PART_PROJECT ? seen->account.project
                                                   : seen->account.namespace;
        if (!text_empty(value))
            map_entry(&distinct, value);
    }
    AUTO(array_done) Strings values = {0};
    MAP_FOREACH (entry, &distinct)
        *ARRAY_PUSH(&values) = entry->key;
    ARRAY_SORT(&values, strings_compare);

    buffer_printf(message, values.count ? "; %s was" : "; no resource had %s", name);
    for (size_t i = 0; i < values.count && i < VALUES_LISTED; i++)
        buffer_printf(message, "%s \"%s\"", i ? "," : "", values.items[i]);
    if (values.count > VALUES_LISTED)
        buffer_printf(message, " and %zu more", values.count - VALUES_LISTED);
}

static bool is_shadowed(const Matches *matches, Override *override)
{
    const Tariff alone = {.overrides = {.items = override, .count = 1}};
    MAP_FOREACH (entry, &matches->accounts)
        if (tariff_match(&alone, &((const Seen *)entry->value)->account) != NO_OVERRIDE)
            return true;
    return false;
}

bool matches_explain_miss(const Matches *matches, size_t index, Buffer *message)
{
    if (index < matches->matched.count && matches->matched.items[index])
        return false;
    Override *override = &matches->tariff->overrides.items[index];
    override_describe(override, message);
    if (is_shadowed(matches, override)) {
        buffer_add(message, " never applies, as an earlier override matches first");
        return true;
    }
    buffer_add(message, " matches nothing");
    ARRAY_FOREACH (label, &override->labels)
        list_values(matches, PART_LABEL, label->name, message);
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
