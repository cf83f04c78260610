/* Is an expression that Prometheus has printed the one that was written? Pure. */
#pragma once

#include <stdbool.h>

/* Do they have the same names, strings, numbers and operators, as often? Prometheus prints its own layout, order,
 * quotes and forms of numbers, so none of those counts. */
bool promql_alike(const char *left, const char *right);
