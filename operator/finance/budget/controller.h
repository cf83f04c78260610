/* Keeps each Budget's status, Events and blocks in step with the ledger, on a thread of its own. */
#pragma once

#include "runtime/environment.h"

typedef struct BudgetsController BudgetsController;

BudgetsController *budgets_controller_start(Environment *environment);
/* As BillingObserver. */
void budgets_controller_observe(BudgetsController *controller, bool sound);
/* After stop_request() and environment_join(). Accepts NULL. */
void budgets_controller_free(BudgetsController *controller);
