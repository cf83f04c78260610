/* Asks Prometheus whether a recipe's recorded series can be trusted. */
#pragma once

#include "base/buffer.h"
#include "ledger/format/recipe.h"
#include "prom/prom.h"

typedef enum { RULES_AS_WRITTEN, RULES_UNKNOWN, RULES_REWRITTEN } RulesState;

/* A server that refuses to list its rules, or lists none of ours, passes. One that fails leaves it unknown. */
RulesState records_rules(const Prom *prom, const Recipe *recipe);
/* Has each record that meter.gaps names got series at every step? If not, its silence says nothing. */
int records_of_gaps_ran(const Prom *prom, const Recipe *recipe, int64_t hour, bool *ran, Error *error);
/* Appends to `missing` the times at which a record that is still named in `expanded` should have series, and has none.
 */
int records_describe_missing(const Prom *prom, const Recipe *recipe, const Recipe *expanded, int64_t hour,
                             Buffer *missing, Error *error);
