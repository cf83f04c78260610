/* Which of a model's Contracts hold. Pure. */
#pragma once

#include "api/contract.h"

typedef struct {
    const Contract *contract;
    const char *reason; /* of its Ready condition */
    Problem problem;    /* if there is one, it is left out */
} Finding;

typedef ARRAY(Finding) Findings;

typedef struct {
    const CostModel *model;
    const BillingItems *items; /* beside those that the model prices */
    YearMonth first_open;      /* what lies before it no longer matters */
    bool any_item;             /* not every item is known, so none is refused */
} Review;

/* A finding for each, oldest first. Of two for one payer, the older holds. The caller calls array_done(). */
Findings contracts_review(const Review *review, const Contracts *contracts, Arena *arena);
/* The caller calls array_done(). */
Contracts findings_accepted(const Findings *findings);
/* The first that is left out although it might be for this month, or NULL. */
const Finding *findings_obstacle(const Findings *findings, YearMonth month);
/* An item of the model's shares that there is not. */
Problem shares_review(const Review *review, Arena *arena);
