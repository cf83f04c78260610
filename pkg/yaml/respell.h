/* Private to pkg/yaml. JSON is nearly YAML; this covers the rest, so that one reader gives the lines of both. */
#pragma once

#include "base/buffer.h"

/* If the text looks like one or more JSON objects, appends it in a form that libyaml takes and returns true. That form
 * is one list of the objects, each on its own lines still, with no tabs, surrogate pairs or raw control characters. */
bool respell_json(const char *text, size_t length, Buffer *out);
