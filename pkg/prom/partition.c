#include "prom/partition.h"

#include <string.h>

#include "base/text.h"
#include "prom/selectors.h"
#include "prom/token.h"

bool partition_suits(const char *query, const char *label)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    const Selector *selector = selectors.items;
    return selectors.count == 1 && token_scan(query).start == query + selector->start &&
           token_scan(query + selector->end).kind == TOKEN_END && token_is_label(label);
}

/* A value's part is a hash of it that a regular expression can work out: each bit says whether it has an odd number of
 * these characters. One matcher and its negation share out all values, whatever a server makes of the expression. */
static const char *const HASHED[PARTITION_HASH_BITS] = {"13579acegikmoqsuwy", "2367bcfgjknorsvwz", "4567defglmnotuvw",
                                                        "01289hijklmnoxyz"};

Strings partition_by_hash(const char *label, unsigned bits, Arena *arena)
{
    Strings parts = {arena_alloc(arena, 1U << bits, sizeof *parts.items), .count = 1U << bits};
    for (size_t number = 0; number < parts.count; number++) {
        AUTO(buffer_done) Buffer matchers = {0};
        for (unsigned bit = 0; bit < bits; bit++) {
            const char *set = HASHED[bit];
            buffer_separate(&matchers, ", ");
            buffer_printf(&matchers, "%s%s\"[^%s]*[%s](?:[^%s]*[%s][^%s]*[%s])*[^%s]*\"", label,
                          number >> bit & 1 ? "=~" : "!~", set, set, set, set, set, set, set);
        }
        parts.items[number] = arena_strdup(arena, buffer_text(&matchers));
    }
    return parts;
}

/* Such a value means itself in every server's regular expressions. */
static bool is_plain(const char *value)
{
    return *value && !value[strspn(value, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static const char *matcher_of(const char *label, const char *comparison, const char **values, size_t count,
                              Arena *arena)
{
    AUTO(buffer_done) Buffer choice = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_separate(&choice, "|");
        buffer_add(&choice, values[i]);
    }
    return arena_printf(arena, "%s%s\"%s\"", label, comparison, choice.data);
}

Strings partition_by_values(const char *label, Strings *values, size_t parts, Arena *arena)
{
    ARRAY_SORT(values, strings_compare);
    size_t bytes = 0;
    for (size_t i = 0; i < values->count; i++) {
        const char *value = values->items[i];
        bytes += strlen(value) + 1;
        /* A value in two parts would be billed twice. */
        if (!is_plain(value) || bytes > PARTITION_VALUE_BYTES || (i && text_equal(value, values->items[i - 1])))
            return (Strings){0};
    }
    parts = parts < values->count ? parts : values->count;
    if (!parts)
        return (Strings){0};

    Strings partition = {arena_alloc(arena, parts + 1, sizeof *partition.items), .count = parts + 1};
    for (size_t i = 0; i < parts; i++) {
        const size_t first = i * values->count / parts, end = (i + 1) * values->count / parts;
        partition.items[i] = matcher_of(label, "=~", values->items + first, end - first, arena);
    }
    partition.items[parts] = matcher_of(label, "!~", values->items, values->count, arena);
    return partition;
}
