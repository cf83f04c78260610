/* What each Bill said when it was last shown as Final, so that no change to it can go without a new revision. */
#pragma once

#include "base/crypto.h"
#include "base/map.h"
#include "ledger/ledger.h"

typedef struct {
    int64_t revision;
    Digest digest;
} FinalBill;

/* Maps "NAMESPACE/NAME" to FinalBill. The caller calls map_done_values(). */
Map ledger_final_bills(Ledger *ledger, const char *biller, const char *month);
void ledger_save_final_bill(Ledger *ledger, const char *biller, const char *month, const char *key,
                            const FinalBill *bill);

/* What a past month's Bills were last summed up to, so that a restart need not sum them again. The text is "" if there
 * is none, and otherwise lies in the arena. */
const char *ledger_bill_month(Ledger *ledger, const char *biller, const char *month, Arena *arena);
void ledger_save_bill_month(Ledger *ledger, const char *biller, const char *month, const char *body);
