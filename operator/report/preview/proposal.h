/* The CostModels and BillingItems to be previewed, and which of their prices a correction would give a stored hour.
 * Pure. */
#pragma once

#include "base/map.h"
#include "billing/plan/identity.h"
#include "billing/price/terms.h"

/* The resources are valid and borrowed. Items are optional. */
typedef struct {
    CostModels models;
    BillingItems items;
    bool latest; /* each method's last entry holds for every hour */
} Proposal;

/* What the ledger knows of one operator that bills into it. */
typedef struct {
    Aliases aliases;
    Strings models; /* those of the proposal that it has run */
} BillerHistory;

typedef struct {
    const Price *price;   /* NULL if the hour keeps its terms */
    const Method *method; /* NULL unless its BillingItem is given */
} Offer;

const BillingItem *proposal_item(const Proposal *proposal, const char *name);
/* Finds the model that has the hour's cluster, or NULL, and fails if two have. `billers` maps each biller to its
 * BillerHistory. A model without clusters has that of each operator that has run it or, if none has, of any. */
int proposal_model(const Proposal *proposal, const Map *billers, const Hour *hour, const CostModel **model,
                   Error *error);
/* What the model that has the hour's cluster calls it. */
const char *proposal_cluster(const Map *billers, const CostModel *model, const Hour *hour);
/* Is the hour of its biller's own cluster? */
bool proposal_is_at_home(const Map *billers, const Hour *hour);
Offer proposal_offer(const Proposal *proposal, const Map *billers, const CostModel *model, const Hour *hour);
/* They refer to the arguments. What only a BillingItem can say stays as it was stored, if none is given. */
Terms offer_terms(Offer offer, const CostModel *model, const char *cluster, const Terms *stored);
