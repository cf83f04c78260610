/* The parts of a CostModel's status that have files of their own. */
#pragma once

#include "billing/status/status.h"
#include "billing/status/summary.h"

/* Sets member "message", cut to the CRD's limit, unless it is empty. */
void status_set_message(cJSON *object, const char *message);
cJSON *status_hours(const Summary *summary);
cJSON *status_corrections(const Billing *billing, const ModelPlan *planned);
cJSON *status_unmatched_overrides(const Billing *billing, const ModelPlan *planned);
