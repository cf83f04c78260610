/* A cheap way to learn which hours have changed, for whoever keeps sums of them. */
#pragma once

#include "base/array.h"
#include "ledger/ledger.h"

/* Of all the hours that start at one moment. It changes whenever one of them is added or written. */
typedef struct {
    int64_t start;
    uint64_t mark;
} HourMark;

/* In order of time. */
typedef ARRAY(HourMark) HourMarks;

typedef struct {
    int64_t from, to;
} HourRange;

typedef ARRAY(HourRange) HourRanges;

/* The caller calls array_done(). */
HourMarks ledger_marks(Ledger *ledger, HourRange range);
/* Where the two differ, in order of time. The caller calls array_done(). Pure. */
HourRanges marks_compare(const HourMarks *before, const HourMarks *after);
