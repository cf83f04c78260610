/* Makes the operator one of the ledger's billers, if guard.h allows it. */
#pragma once

#include "billing/hours/billing.h"
#include "billing/hours/guard.h"
#include "kube/informer.h"

/* First in a write transaction. `objects` are the CostModels. Unless it halts, it takes over from the operator's former
 * names and reads the aliases. */
Halt biller_enrol(Billing *billing, const KubeObjects *objects, const char *cluster_uid);

/* Within a transaction, for other connections than billing's: does a status show results that the ledger lacks? */
bool ledger_lacks_shown_results(Ledger *ledger, const Plan *plan);
/* The same in a transaction of its own: 1 if it does, 0 if not, or -1. Billing will soon find the same and say so;
 * until then, nothing must follow the ledger. */
int ledger_is_behind(Ledger *ledger, const Plan *plan, Error *error);
