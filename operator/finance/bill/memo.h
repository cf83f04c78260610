/* What a month's Bills were last summed up to. While that holds and the objects agree, they are not summed again. Pure.
 */
#pragma once

#include "base/crypto.h"
#include "base/map.h"
#include "base/month.h"
#include "billing/plan/plan.h"
#include "finance/bill/month.h"
#include "ledger/changes.h"
#include "ledger/omissions.h"

/* The zero value is empty. */
typedef struct {
    YearMonth month;
    Digest stamp;       /* of all that the fingerprint follows from, but for the hours; "" if those have changed */
    Digest fingerprint; /* as in Month */
    Map digests;        /* "NAMESPACE/NAME" to Digest, or to NULL for a Bill that is held */
    Map charged;        /* as in Month, so that a namespace without charges comes and goes at no cost */
    Month *sums;        /* while hours are still being added to it; else NULL */
} Memo;

typedef struct {
    const Omissions *omissions;
    const Plan *plan;
    int64_t now;
} MemoEvidence;

/* The hours that some zone counts to the month. */
HourRange month_in_any_zone(YearMonth month);
Digest memo_stamp(YearMonth month, const MemoEvidence *evidence);

/* As text for the ledger, in the arena; NULL while a Bill is held. It is read back only by the same release, in the
 * same namespace: any other text leaves the memo as it is. */
const char *memo_encode(const Memo *memo, const char *own_namespace, Arena *arena);
void memo_decode(const char *text, const char *own_namespace, Memo *memo);
void memo_done(Memo *memo);
