/* A form of JSON to take digests of. */
#pragma once

#include "json/json.h"

/* Appends text, not itself JSON, in which the order of an object's members does not show. A member is printed with its
 * name. Callers store the digests, so the form must never change. */
void json_print_canonical(const cJSON *value, Buffer *out);
