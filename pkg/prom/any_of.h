/* Selects several metrics by a pattern of names, in PromQL that needs no such pattern, since some stores refuse
 * them. Pure. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* With more, the catalog's queries would outgrow the 16 KiB that VictoriaMetrics takes. */
enum { ANY_OF_NAME_LIMIT = 8 };

/* Appends the query with each any_of("a_(b|c)"){x="y"} as (a_b{x="y"} or a_c{x="y"}). An offset is repeated for each
 * name, and so is a last_over_time() around it, which is the only use for a range. A pattern that is more than a few
 * names joined by |, brackets and ? becomes a matcher of __name__. Fails on a misshapen any_of, and nothing else. */
int promql_spell_any_of(const char *query, Buffer *out, Error *error);
