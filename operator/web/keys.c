#include "web/keys.h"

void view_set_keys(cJSON *json, const char *name, const Map *map)
{
    AUTO(array_done) Strings keys = map ? map_sorted_keys(map) : (Strings){0};
    json_set(json, name, json_from_strings(&keys));
}
