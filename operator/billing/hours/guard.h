/* Is this the ledger that the cluster has been billing into? If not, billing into it would charge hours again. Pure. */
#pragma once

#include "billing/plan/plan.h"
#include "ledger/billers.h"

/* Why billing has stopped. The zero value is that it has not. */
typedef struct {
    const char *reason;
    char message[ERROR_MESSAGE_SIZE];
} Halt;

typedef struct {
    const Billers *billers;   /* the ledger's */
    const CostModels *models; /* all, also those being deleted: their statuses are the cluster's memory of the ledger */
    const Plan *plan;
    const char *cluster_uid; /* of kube-system */
    const char *fresh_id;    /* random, for when the operator needs a new one */
} GuardEvidence;

typedef struct {
    Halt halt;
    Biller own;
    bool changed;         /* `own` is to be saved, also if billing halts: its id is part of the token */
    bool accepted;        /* a model's annotation has overruled a halt */
    bool rebuilt;         /* and that halt was for another kube-system namespace */
    Strings former_names; /* the operator's own, from before --cluster-name changed, whose work it is to take over */
} GuardRuling;

/* Does a status show results that the ledger lacks? `own` is NULL if the ledger does not know this operator. */
bool guard_mark_is_ahead(const LedgerMark *mark, const Billers *billers, const Biller *own);

/* It refers to the evidence. */
GuardRuling guard_rule(const GuardEvidence *evidence);
void guard_ruling_done(GuardRuling *ruling);
