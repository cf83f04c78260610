/* Shares out the series of a selector by their values of one label. A partition is a list of matchers, as
 * promql_restrict() takes them, and any series fits exactly one entry. Pure. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

enum { PARTITION_HASH_BITS = 4 };

/* Whether the query is one bare selector, and the label one that a matcher can name without quotes. */
bool partition_suits(const char *query, const char *label);

/* 2^`bits` parts. The server goes through all series of the selector once for each bit of each part. */
Strings partition_by_hash(const char *label, unsigned bits, Arena *arena);

/* Up to `parts` parts that name the values, which it sorts, and a last for any other, which names them all. The server
 * goes through all series only for that one. Gives none unless all values are spelt like namespaces. */
Strings partition_by_values(const char *label, Strings *values, size_t parts, Arena *arena);
