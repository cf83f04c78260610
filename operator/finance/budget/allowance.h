/* How many Budgets a tenant's namespace may have. Pure. */
#pragma once

#include "base/map.h"
#include "kube/informer.h"

/* Its keys share a quota with those of the operator's Budgets, which would block nothing there if that grew too large
 * to be written. */
enum { TENANT_BUDGET_LIMIT = 100, TENANT_KEY_LIMIT = 256 };

/* The UIDs of those that are past a limit of their namespace, where the older ones come first. */
Map budgets_past_allowance(const KubeObjects *budgets);
