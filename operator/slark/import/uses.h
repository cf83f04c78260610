/* Which metrics a query reads, directly or through records. Pure. */
#pragma once

#include "base/map.h"
#include "base/pairs.h"

/* Adds to the keys of `names` each metric that the query names. A pattern of names is not matched against anything,
 * and is added as its own text: {__name__=~"a.*"}. */
void uses_add(Map *names, const char *query);
bool uses_is_pattern(const char *name);
/* Adds what the records among `names` read, and so on down. `records` pairs names with expressions; a name may repeat.
 */
void uses_follow(Map *names, const Pairs *records);
