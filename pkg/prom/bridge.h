/* Lets a query outlast lost scrapes. Pure. */
#pragma once

#include "base/buffer.h"
#include "base/pairs.h"

/* Appends the query so that a target's series keep their last values while the target is not up, for at most `window`,
 * a PromQL duration. It leaves alone `up`, the `records`, and selectors with a range, an offset or @. */
void promql_bridge(const char *query, const char *window, const Pairs *records, Buffer *out);
