/* Is this the ledger that the cluster has been billing into? If not, billing into it would charge hours again. */
#pragma once

#include "billing/hours/billing.h"
#include "kube/informer.h"

#define ACCEPT_ANNOTATION API_GROUP "/accept-ledger"

/* Why billing has stopped. The zero value is that it has not. */
typedef struct {
    const char *reason;
    char message[ERROR_MESSAGE_SIZE];
} Halt;

/* Within a write transaction. Registers the operator in the ledger, takes over from its former name, and carries out an
 * acceptance if one of the models bears the token. */
Halt guard_check(const Billing *billing, const KubeObjects *models, const char *cluster_uid);

/* status.ledger: how far the ledger has got, for a later guard_check() to hold it to. */
cJSON *guard_mark(const Billing *billing);
