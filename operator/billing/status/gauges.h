/* Billing's metrics. They repeat what the CostModels' statuses say, less the amounts, and name no tenant. */
#pragma once

#include "json/json.h"

/* Call for every model, and then gauges_sweep(), which drops those of models that are gone. */
void gauges_set(const char *model, const cJSON *status);
void gauges_sweep(void);
