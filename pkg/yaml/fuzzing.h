/* For fuzz targets that print YAML and read it back. */
#pragma once

#include "base/text.h"
#include "json/json.h"

/* A !!binary value need not be UTF-8, and is then printed with its faults replaced. */
static inline bool yaml_is_printable(const cJSON *value)
{
    JSON_FOREACH (child, value)
        if (!yaml_is_printable(child))
            return false;
    return text_is_utf8(value->string) && text_is_utf8(value->valuestring);
}
