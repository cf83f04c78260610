/* What becomes of an hour after one try at it: its phase, its result and its next try. Pure. */
#pragma once

#include "ledger/format/recipe.h"
#include "ledger/format/terms.h"
#include "ledger/hours.h"
#include "runtime/settings.h"

/* What a result is worked out from, beside the usage. */
typedef struct {
    Terms terms;
    Recipe recipe;
} Basis;

typedef struct {
    const Hour *hour;           /* as the ledger has it */
    Basis stored;               /* of its present result, if it has one */
    Basis fresh;                /* of this try */
    const Error *failure;       /* of the measurement, or NULL */
    const Usage *usage;         /* unless it failed; attributed and sorted */
    const Coverage *unnarrowed; /* if a correction has another selector than the result: what the former one sees now */
    bool reprice;               /* the usage is the stored one */
    bool outdated;              /* a spec has been edited since the try began */
    const char *correction;     /* "NAME: REASON" of the one that the hour has yet to carry out */
    const Timing *timing;
    int64_t now;
} Attempt;

typedef struct {
    Hour hour;
    bool revised;                   /* its result is a new revision, which has no id yet and the recipe of the last */
    Charges charges;                /* of that revision */
    const char *correction_failure; /* why the hour's correction was given up, or NULL */
} Settlement;

/* It refers to the attempt's parts and to `arena`. */
Settlement settlement_decide(const Attempt *attempt, Arena *arena);
void settlement_done(Settlement *settlement);
