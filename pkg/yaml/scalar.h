/* Private to pkg/yaml: what the text of a scalar means. */
#pragma once

#include "json/json.h"

/* The value that kubectl gives a scalar. `tag` may be NULL; `plain` is neither quoted nor a block. */
cJSON *scalar_decode(const char *text, const char *tag, bool plain, Error *error);
/* Would kubectl, or a reader of YAML 1.1, take this plain text for something other than a string? */
bool scalar_needs_quotes(const char *text);
