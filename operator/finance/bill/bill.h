/* One Bill, as it is summed up, and its status. Pure. */
#pragma once

#include "base/timestamp.h"
#include "ledger/final_bills.h"
#include "ledger/format/charges.h"

typedef struct {
    Totals totals;
    Decimal price;
    const char *item, *method, *unit;
} BillLine;

/* What the Bills of one model and month have in common. */
typedef struct {
    const char *name; /* of the Bill objects */
    const char *model, *currency;
    TimeText month;
    int64_t incomplete_hours;
    bool final;    /* the month is over, and none of its hours will be tried again */
    bool changing; /* some of its hours have been opened or corrected, and are about to be tried */
} BillHeading;

/* Start with {.heading = heading, .namespace = namespace}. */
typedef struct {
    Decimal amount, days[31];
    uint32_t charged_days; /* a bit for each */
    const BillHeading *heading;
    const char *namespace;
    ARRAY(BillLine) lines;
    ARRAY(int64_t) corrections; /* that have changed it */

    /* From bill_conclude(). */
    bool final;
    int64_t revision;
} Bill;

/* Keeps copies of the line's text in `arena`. Days count from 1. */
int bill_add(Bill *bill, const BillLine *line, int day, Arena *arena, Error *error);
/* What bill_add() has made of it, under another heading. Its text is put in the arena. */
Bill bill_copy_sums(const Bill *bill, const BillHeading *heading, Arena *arena);
void bill_note_correction(Bill *bill, int64_t correction);

typedef enum {
    BILL_SHOW,
    BILL_RECORD_AND_SHOW, /* it is Final, and `record` has changed */
    BILL_HOLD,            /* it is Final and under change, and stays as it was shown until it can change once */
} BillOutcome;

/* Once it is summed up: sorts the lines, and decides its phase and revision. `record` is zero if it has never been
 * Final. */
BillOutcome bill_conclude(Bill *bill, FinalBill *record);
cJSON *bill_status(const Bill *bill);
void bill_done(Bill *bill);
