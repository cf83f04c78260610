/* What a CostModel should be billing and cannot open hours for, so that totals which lack it do not pass for complete.
 */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

/* Every hour from `since` on lacks this method on this cluster. Item and method are "" if it lacks them all. */
typedef struct {
    const char *biller, *model, *cluster, *item, *method;
    int64_t since;
    const char *currency, *time_zone;
    const char *message;
} Omission;

typedef ARRAY(Omission) Omissions;

/* Those of all billers. Text is put in the arena, and the caller calls array_done(). */
Omissions ledger_omissions(Ledger *ledger, Arena *arena);
/* Replaces the biller's. */
void ledger_save_omissions(Ledger *ledger, const char *biller, const Omissions *omissions);
