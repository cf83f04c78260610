/* From what was spent in each hour to where a Budget stands. Pure. */
#pragma once

#include "api/budget.h"
#include "ledger/changes.h"

/* What is known of an hour, over all the methods and clusters that count. */
enum {
    SPENT_MEASURED = 1,   /* some of it has been */
    SPENT_INCOMPLETE = 2, /* some of it is not Billed */
    SPENT_AWAITED = 4,    /* some of it has yet to be */
    SPENT_UNCOUNTED = 8,  /* some of it is in another currency, or has lost the lines that are needed */
    SPENT_OVERFLOWED = 16,
};

/* Successive hours from `origin`. The zero value is empty. */
typedef struct {
    int64_t origin;
    ARRAY(Decimal) amounts;
    ARRAY(uint8_t) flags;
} SpentHours;

/* The hour's place, after making room for it. It may not be before the origin. */
size_t spent_hours_reach(SpentHours *hours, int64_t start);
void spent_hours_clear(SpentHours *hours, HourRange range);
void spent_hours_done(SpentHours *hours);

typedef struct {
    Decimal spent, forecast;
    Decimal percent;      /* 100 only once all is spent */
    int64_t exhausted_at; /* the end of the hour in which it was or will be; 0 if not within the period */
    int64_t incomplete_hours;
    bool uncounted;
    bool exhausted;
    size_t passed; /* how many of the thresholds */
} Standing;

/* Fails with ERROR_TOO_LARGE if a figure is. Without a Budget, nothing is held against an amount. */
int standing_reckon(const Budget *budget, HourRange period, const SpentHours *hours, int64_t now, Standing *standing,
                    Error *error);
