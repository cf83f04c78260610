/* Starting a correction gives its hours the terms of the spec as it stands, and makes them due. They are then worked
 * off like any others. */
#pragma once

#include "billing/hours/billing.h"

/* Starts each of the model's corrections that can start and never has. Within a write transaction. */
void corrections_start(const Billing *billing, const ModelPlan *planned);
