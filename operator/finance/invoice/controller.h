/* Drafts and closes each invoicing CostModel's months in the ledger, shows them as Invoices, and writes the Contracts'
 * statuses and the condition Invoicing. */
#pragma once

#include "runtime/environment.h"

typedef struct InvoicesController InvoicesController;

InvoicesController *invoices_controller_start(Environment *environment);
/* As a BillingObserver is told. Nothing is done unless the ledger is sound. */
void invoices_controller_observe(InvoicesController *controller, bool sound);
/* After stop_request() and environment_join(). Accepts NULL. */
void invoices_controller_free(InvoicesController *controller);
