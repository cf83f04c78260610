/* One pass over one model's invoicing: it closes the first open month if that is due, and otherwise brings the drafts
 * up to date. */
#pragma once

#include "finance/invoice/closed.h"
#include "finance/invoice/draft.h"
#include "finance/rating/review.h"
#include "kube/informer.h"

/* What is kept of a model between passes, only to save reading. The zero value is empty. */
typedef struct {
    char *series;
    ClosedMonths closed;
    Map drafts; /* by month */
} Reckoner;

void reckoner_done(Reckoner *reckoner);

typedef struct {
    const KubeObject *object;
    const ModelPlan *planned;
    const CostModels *models;
    const BillingItems *items;
    const KubeObjects *contracts; /* of all models */
    Obstacle blind;               /* why those cannot be listed */
    Obstacle stale;               /* why they may be out of date */
    bool settled;                 /* no spec has changed for a moment, so the rest of an apply has arrived */
    Ledger *ledger;
    Desk *desk;
    int64_t now;
} Reckoning;

/* The zero value is empty. */
typedef struct {
    Arena arena;
    Series series;
    Periods periods;
    Closing closing;
    bool closed;       /* a month; the rest is for another pass */
    Findings findings; /* of the model's Contracts */
    History drafts;    /* on top of the reckoner's history */
    Map in_use;        /* from contracts_note_use() */
    bool drafted;
} Outcome;

/* After a failure, the reckoner is only fit to be done. */
int reckon(Reckoner *reckoner, const Reckoning *reckoning, Outcome *outcome, Error *error);
void outcome_done(Outcome *outcome);
