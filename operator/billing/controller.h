/* The billing thread. It alone writes hours: it opens them as they begin, has them measured once they have ended,
 * and shows the outcome in statuses. All of its state can be rebuilt from the ledger and the API server. */
#pragma once

#include "runtime/environment.h"

typedef struct BillingController BillingController;

/* Told on the billing thread whenever the ledger may have changed, and when billing stops trusting it. */
typedef struct {
    void (*notify)(void *context, bool sound);
    void *context;
} BillingObserver;

BillingController *billing_controller_start(Environment *environment, BillingObserver observer);
/* After stop_request() and environment_join(). Accepts NULL. */
void billing_controller_free(BillingController *controller);
