/* Keeps the Invoice objects equal to the ledger's invoices of the last 13 months. */
#pragma once

#include "base/map.h"
#include "billing/plan/plan.h"
#include "finance/mirror/mirror.h"
#include "ledger/ledger.h"

extern const KubeResource INVOICES;

/* Start with `mirror` and `cache`. */
typedef struct {
    Mirror mirror;
    KubeInformer *cache;
    Map digests; /* of the object, by that of the stored invoice */
} Showcase;

/* Returns 1 if it has written or has more to write, so that another pass is due; else 0, or -1. */
int showcase_update(Showcase *showcase, Ledger *ledger, const Plan *plan, int64_t now, Error *error);
void showcase_done(Showcase *showcase);
