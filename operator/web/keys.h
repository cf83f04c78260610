/* Sets of names, as the API's answers list them. */
#pragma once

#include "base/map.h"
#include "json/json.h"

/* Sets the member to an array of the map's keys, in order. A NULL map has none. */
void view_set_keys(cJSON *json, const char *name, const Map *map);
