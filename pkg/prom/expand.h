/* Writes recording rules out, so that a query needs only the series that they read. Pure. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/pairs.h"

enum { PROMQL_EXPANSION_LIMIT = 256 * 1024 };

/* Appends the query with each record replaced by its expression, and so on down, where it is bare or has matchers.
 * Those see only the labels that the expression gives. It stays a name before a range, an offset or @, in a matcher of
 * __name__, and inside its own expression. `records` pairs names with expressions. */
int promql_expand(const char *query, const Pairs *records, Buffer *out, Error *error);
/* Appends to `needed`, once each, the records that the query names, and those that they name in turn. */
void promql_needs(const char *query, const Pairs *records, Pairs *needed);
