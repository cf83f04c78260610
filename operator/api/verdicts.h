/* Which BillingItem gets a category, a method's key or a record that several want. A pure function of all the items:
 * the present holder keeps it, and among newcomers the oldest wins. */
#pragma once

#include "api/billingitem.h"

typedef struct {
    const BillingItem *item;
    Problem conflict; /* names the other item */
    bool accepted;    /* valid, and in no conflict */
    Claims claims;    /* what it wants if accepted, else what it held, as its last good objects stay */
} Verdict;

typedef struct {
    Arena arena;
    ARRAY(Verdict) verdicts; /* in the order of the items */
} Verdicts;

/* The items must outlive the result. Each record is `written` by exactly one of the items that claim it. */
Verdicts claims_resolve(const BillingItems *items);
/* The verdict on the item of this name, or NULL. */
const Verdict *verdicts_find(const Verdicts *verdicts, const char *name);
void verdicts_done(Verdicts *verdicts);
