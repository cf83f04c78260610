#include "billing/meter/labels.h"

#include <string.h>

#include "base/text.h"

/* Sorts `pairs`. */
static const LabelSet *intern(LabelSets *sets, Pairs *pairs)
{
    AUTO(buffer_done) Buffer json = {0};
    pairs_sort(pairs);
    buffer_add_char(&json, '{');
    ARRAY_FOREACH (pair, pairs) {
        buffer_add(&json, pair == pairs->items ? "" : ",");
        json_print_string(pair->name, &json);
        buffer_add_char(&json, ':');
        json_print_string(pair->value, &json);
    }
    buffer_add_char(&json, '}');

    MapEntry *entry = map_entry(&sets->sets, json.data);
    if (!entry->value) {
        LabelSet *set = entry->value = arena_alloc(&sets->arena, 1, sizeof *set);
        set->json = entry->key;
        set->pairs = pairs_copy(pairs, &sets->arena);
    }
    return entry->value;
}

static const LabelSet *merge(LabelSets *sets, const LabelSet *winner, const LabelSet *other)
{
    AUTO(array_done) Pairs pairs = {0};
    ARRAY_FOREACH (pair, &winner->pairs)
        *ARRAY_PUSH(&pairs) = *pair;
    ARRAY_FOREACH (pair, &other->pairs)
        if (!pairs_get(&winner->pairs, pair->name))
            *ARRAY_PUSH(&pairs) = *pair;
    return intern(sets, &pairs);
}

int labelling_add(Labelling *labelling, LabelSets *sets, const PromSeries *series, Error *error)
{
    Labelling seen = {.first = series->points.items[0].time,
                      .last = series->points.items[series->points.count - 1].time};
    if (seen.last < labelling->last)
        return 0;

    AUTO(array_done) Pairs pairs = {0};
    ARRAY_FOREACH (label, &series->labels) {
        const char *name = text_after(label->name, "label_");
        if (!text_empty(name) && *label->value)
            *ARRAY_PUSH(&pairs) = (Pair){name, label->value};
    }
    seen.set = intern(sets, &pairs);

    if (seen.last == labelling->last) {
        /* On a full tie the text decides, so that the order of the reply does not. */
        bool wins = seen.first != labelling->first ? seen.first > labelling->first
                                                   : strcmp(seen.set->json, labelling->set->json) < 0;
        seen.set = wins ? merge(sets, seen.set, labelling->set) : merge(sets, labelling->set, seen.set);
        seen.first = wins ? seen.first : labelling->first;
    }
    if (strlen(seen.set->json) > PRICE_LABELS_LIMIT)
        return error_set(error, ERROR_INVALID, "it has more than %d KiB of price labels", PRICE_LABELS_LIMIT / 1024);
    *labelling = seen;
    return 0;
}

void label_sets_done(LabelSets *sets)
{
    map_done(&sets->sets);
    arena_done(&sets->arena);
}
