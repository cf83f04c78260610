/* From which hour each of a model's clusters and prices is billed. Pure. */
#pragma once

#include "billing/plan/plan.h"
#include "ledger/aliases.h"
#include "ledger/models.h"

/* Works out each start from the stored state and the spec. In a model that is new to the ledger everything counts from
 * the beginning; what is added later counts from the next hour that the model opens. Clusters and keys that have been
 * renamed are appended to `renamed`. The results refer to the arguments, and lack opened_through and the fingerprint.
 */
ModelState starts_update(const ModelState *stored, const ModelPlan *planned, int64_t now, Aliases *renamed,
                         Arena *arena);

Start *starts_find(const Starts *starts, const char *cluster, const char *item, const char *method);
/* billFrom, or else the first whole hour after the model was created. */
int64_t starts_first_hour(const ModelState *state, const CostModel *model);
/* The entry at whose price the method is billed on the cluster in this hour, or NULL if it is not billed. */
const Price *starts_price(const ModelState *state, const CostModel *model, const char *cluster,
                          const PricedMethod *priced, int64_t hour);
