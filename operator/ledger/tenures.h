/* Which CostModel owns which hours. */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

/* All the hours of one cluster that have the same biller, opener, owner and terms. */
typedef struct {
    const char *cluster, *biller, *opener, *model;
    int64_t terms;
    int64_t from, to; /* the start of the first, and the end of the last */
} Tenure;

typedef ARRAY(Tenure) Tenures;

/* It may leave out those that one of `models` has opened and owns, which saves sorting every hour. Text is put in the
 * arena, and the caller calls array_done(). */
Tenures ledger_tenures(Ledger *ledger, const Strings *models, Arena *arena);
/* Gives the tenure's hours to `model`, or those of them that its `from` and `to` have been narrowed to. */
void ledger_transfer(Ledger *ledger, const Tenure *tenure, const char *model);
