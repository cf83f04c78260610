/* Which hours have been added or written, for whoever keeps sums of them. */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

typedef struct {
    int64_t from, to;
} HourRange;

typedef ARRAY(HourRange) HourRanges;

/* How far a reader has followed one ledger. The zero value has not begun. */
typedef struct {
    bool begun;
    int64_t last_change, mark; /* the mark tells it from another that took its number after a failover */
} ChangeCursor;

/* Ranges, apart and in order, that hold every hour which has changed since the cursor; all time at first, or if the log
 * cannot tell. It moves the cursor, which is of no use after a failure. The caller calls array_done(). */
HourRanges ledger_changes(Ledger *ledger, ChangeCursor *cursor);
bool ranges_touch(const HourRanges *ranges, HourRange range);
