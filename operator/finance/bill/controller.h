/* Keeps the Bill objects equal to the ledger. While it cannot, each CostModel has the condition BillsWritten=False. */
#pragma once

#include "runtime/environment.h"

typedef struct BillsController BillsController;

BillsController *bills_controller_start(Environment *environment);
/* As a BillingObserver is told. Bills are left as they are unless the ledger is sound: an empty one would wipe them. */
void bills_controller_observe(BillsController *controller, bool sound);
/* After stop_request() and environment_join(). Accepts NULL. */
void bills_controller_free(BillsController *controller);
