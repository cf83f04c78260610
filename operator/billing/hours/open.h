/* Opening an hour puts it in the ledger as Pending and fixes its terms. */
#pragma once

#include "billing/hours/billing.h"

/* Opens every hour of the model that has begun and that the ledger lacks. Within a write transaction. */
void hours_open(Billing *billing, const ModelPlan *planned);
/* After that, for all models: stores what could not be opened. */
void hours_note_omissions(const Billing *billing);
