/* The gauges of a ledger file's size, and of how long its volume will last. */
#pragma once

#include "ledger/ledger.h"

enum { SPACE_SAMPLES = 24 };

/* The ledger's size in each of the last hours. The zero value is empty. */
typedef struct {
    struct {
        int64_t hour, used;
    } samples[SPACE_SAMPLES];
} SpaceLog;

/* At the faster of two paces: that of the samples, once they span a few hours, and the mean since the ledger's first
 * hour with a result. Infinite while neither can be told. Pure. */
double space_days_left(SpaceLog *log, LedgerSpace space, int64_t first_hour, int64_t now);
/* Outside a transaction. */
void space_gauges_set(SpaceLog *log, Ledger *ledger, int64_t now);
