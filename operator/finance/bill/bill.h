/* One Bill, as it is summed up, and its status. Pure. */
#pragma once

#include "base/timestamp.h"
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
    bool final;
} BillHeading;

/* Start with {.heading = heading, .namespace = namespace}. */
typedef struct {
    Decimal amount, days[31];
    uint32_t charged_days; /* a bit for each */
    const BillHeading *heading;
    const char *namespace;
    ARRAY(BillLine) lines;
    ARRAY(int64_t) corrections; /* that have changed it */
} Bill;

/* Keeps copies of the line's text in `arena`. Days count from 1. */
int bill_add(Bill *bill, const BillLine *line, int day, Arena *arena, Error *error);
void bill_note_correction(Bill *bill, int64_t correction);
/* Sorts the lines. */
cJSON *bill_status(Bill *bill);
void bill_done(Bill *bill);
