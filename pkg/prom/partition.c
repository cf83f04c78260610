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

static const char *choice_of(const Strings *values, size_t first, size_t stride, Arena *arena)
{
    AUTO(buffer_done) Buffer choice = {0};
    for (size_t i = first; i < values->count; i += stride) {
        buffer_separate(&choice, "|");
        buffer_add(&choice, values->items[i]);
    }
    return arena_strdup(arena, choice.data);
}

Strings partition_by_values(const char *label, Strings *values, size_t parts, Arena *arena)
{
    ARRAY_SORT(values, strings_compare);
    /* A value in two parts would be billed twice. */
    for (size_t i = 0; i < values->count; i++)
        if (!is_plain(values->items[i]) || (i && text_equal(values->items[i], values->items[i - 1])))
            return (Strings){0};
    parts = parts < values->count ? parts : values->count;
    if (!parts)
        return (Strings){0};

    /* They are dealt out in turn, as those with like names tend to be large together. */
    Strings partition = {arena_alloc(arena, parts + 1, sizeof *partition.items), .count = parts + 1};
    for (size_t i = 0; i < parts; i++)
        partition.items[i] = arena_printf(arena, "%s=~\"%s\"", label, choice_of(values, i, parts, arena));
    partition.items[parts] = arena_printf(arena, "%s!~\"%s\"", label, choice_of(values, 0, 1, arena));
    return partition;
}
