/* Which metrics a query reads, directly or through records. Pure. */
#pragma once

#include "base/map.h"
#include "base/pairs.h"

/* Adds to the keys of `names` each metric that the query names: in any position, in a `__name__` matcher, or quoted
 * inside braces. Of a regular expression, only the whole names in it count. */
void uses_add(Map *names, const char *query);
/* Adds what the records among `names` read, and so on down. `records` pairs names with expressions; a name may repeat.
 */
void uses_follow(Map *names, const Pairs *records);
