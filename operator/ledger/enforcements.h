/* Until when each cluster's recording rules are known to have been rewritten by enforcedNamespaceLabel. */
#pragma once

#include <stdint.h>

#include "ledger/ledger.h"

/* The end of the last hour in which that was seen, or 0. */
int64_t ledger_enforced_until(Ledger *ledger, const char *cluster);
void ledger_save_enforcement(Ledger *ledger, const char *cluster, int64_t end_hour);
