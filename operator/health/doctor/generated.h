/* Are an item's PrometheusRule and ConfigMaps in the cluster, and has slark read them? */
#pragma once

#include "api/verdicts.h"
#include "health/doctor/inventory.h"
#include "health/probes/finding.h"

/* The verdict is an accepted one. */
Finding generated_check(const Inventory *inventory, const Verdict *verdict, Arena *arena);
