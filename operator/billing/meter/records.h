/* Asks Prometheus how far a recipe's records can be trusted, and how far they can be written out. */
#pragma once

#include "base/buffer.h"
#include "billing/meter/rewrite.h"
#include "ledger/format/recipe.h"
#include "prom/prom.h"

/* Sets the worst that has become of their rules. A server that refuses to list rules, or lists none of ours, passes.
 * Returns false if it fails instead, so that nothing is known. */
bool records_rewrite(const Prom *prom, const Recipe *recipe, Rewrite *rewrite);
/* Do the records have series throughout, where an answer would not show that they lack some? That is so in meter.gaps,
 * whose silence must mean something, and in a usage query that looks back. */
int records_ran(const Prom *prom, const Recipe *recipe, int64_t hour, bool *ran, Error *error);

/* The recipe with its records written out for one hour, in the arena. Appends to `missing` the times at which a record
 * that has to stay a name should have series, and has none. */
int records_write_out(const Prom *prom, const Recipe *recipe, int64_t hour, Arena *arena, Recipe *expanded,
                      Buffer *missing, Error *error);
