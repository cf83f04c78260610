/* The statuses that billing writes, as views of the ledger. Those that take a Billing run within a transaction. */
#pragma once

#include "billing/hours/billing.h"
#include "billing/hours/guard.h"
#include "billing/status/view.h"
#include "kube/informer.h"

/* A CostModel's whole status. */
cJSON *model_status(const Billing *billing, const ModelPlan *planned, const KubeObject *object, PastMonths *past);
/* The same while billing has stopped: the figures stay as the object shows them, and the conditions say why. */
cJSON *model_status_halted(const ModelPlan *planned, const KubeObject *object, const Halt *halt, int64_t now);

/* A BillingItem's methods[].hours, from the operator's listed hours. */
cJSON *item_status(const Verdict *verdict, const Hours *listed, int64_t now);
