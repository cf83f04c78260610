#include "web/keys.h"

void view_set_keys(cJSON *json, const char *name, const Map *map)
{
    AUTO(array_done) Strings keys = {0};
    if (map)
        MAP_FOREACH (entry, map)
            *ARRAY_PUSH(&keys) = entry->key;
    ARRAY_SORT(&keys, strings_compare);
    json_set(json, name, json_from_strings(&keys));
}
