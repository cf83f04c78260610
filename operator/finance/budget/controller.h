/* Keeps each Budget's status, Events and blocks in step with the ledger, on a thread of its own. */
#pragma once

#include "runtime/environment.h"

/* More than this in a namespace other than the operator's are not worked out, the newest first. */
enum { TENANT_BUDGET_LIMIT = 100 };

typedef struct BudgetsController BudgetsController;

BudgetsController *budgets_controller_start(Environment *environment);
/* As BillingObserver. */
void budgets_controller_observe(BudgetsController *controller, bool sound);
/* After stop_request() and environment_join(). Accepts NULL. */
void budgets_controller_free(BudgetsController *controller);
