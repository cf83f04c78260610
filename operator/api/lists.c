/* The lists of names and values by which every kind selects usage. */
#include <string.h>

#include "api/private.h"

/* Limits of the CRDs. */
enum { VALUE_LIMIT = 1024, VALUE_LENGTH = 256, ITEM_LIMIT = 256 };

Strings field_strings(Field list, const char *(*read)(Field, size_t), size_t longest)
{
    Strings strings = {0};
    FIELD_ALLOCATE(&strings, list);
    for (Field field = field_first(list); field.json; field = field_next(list, field))
        strings.items[field.index] = read(field, longest);
    return strings;
}

Strings field_items(Field list, size_t fewest)
{
    return field_strings(field_list(list, fewest, ITEM_LIMIT), field_object_name, RESOURCE_NAME_LIMIT);
}

Strings field_values(Field list)
{
    return field_strings(field_list(list, 1, VALUE_LIMIT), field_text, VALUE_LENGTH);
}

void values_encode(const Strings *values, const char *name, cJSON *json)
{
    if (values->count)
        json_set(json, name, json_from_strings(values));
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const LabelMatch *)left)->name, ((const LabelMatch *)right)->name);
}

LabelMatches field_matches(Field map, size_t most)
{
    LabelMatches matches = {0};
    map = field_map(map, most);
    FIELD_ALLOCATE(&matches, map);
    for (Field label = field_first(map); label.json; label = field_next(map, label))
        matches.items[label.index] = (LabelMatch){arena_strdup(map.arena, label.json->string), field_values(label)};
    ARRAY_SORT(&matches, compare_labels);
    return matches;
}
