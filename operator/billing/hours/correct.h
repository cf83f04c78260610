/* Starting a correction gives its hours the terms of the spec as it stands, and makes them due. They are then worked
 * off like any others. */
#pragma once

#include "billing/hours/billing.h"

/* Starts each of the model's corrections that can start and never has. Within a write transaction. */
void corrections_start(const Billing *billing, const ModelPlan *planned);

/* What is wrong with the correction itself, in `arena`; or NULL. */
const char *correction_mistake(const ModelPlan *planned, const Correction *correction, Arena *arena);
/* That, or what it waits for; NULL if it can start. */
const char *correction_obstacle(const ModelPlan *planned, const Correction *correction, int64_t now, Arena *arena);
