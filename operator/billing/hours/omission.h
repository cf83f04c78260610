/* What a model would bill if it were mended, and from when. Pure. */
#pragma once

#include "billing/hours/starts.h"
#include "ledger/omissions.h"

/* Appends one for each priced method that cannot be billed on a cluster of this operator's, or for each cluster if the
 * whole spec is invalid. They are yet to be dated, and those of an invalid spec have no currency or zone. */
void omissions_find(const Plan *plan, const ModelPlan *planned, Omissions *omissions, Arena *arena);

/* Its first hour, or 0 if none has begun. `opened` is the end of the last hour that the ledger has of it, or 0. */
int64_t omission_since(const Omission *omission, const ModelPlan *planned, const ModelState *state, int64_t opened,
                       int64_t now);
