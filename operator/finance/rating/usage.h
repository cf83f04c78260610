/* A month's ledger lines, summed by all that its deal tells apart. Pure and exact, so an hour that has changed can be
 * taken out again, and a draft follows the ledger without reading the month anew. */
#pragma once

#include "base/fraction.h"
#include "finance/rating/deal.h"
#include "ledger/format/charges.h"

enum { PAYER_LIMIT = 10000, NO_CLAUSE = -1 };

/* A payer's lines of one method and price that go to the same reservation and tier. */
typedef struct {
    const char *item, *method, *unit;
    Decimal price;
    int reservation, tier; /* places in the Contract, or NO_CLAUSE */
    int64_t count;         /* of subtotals; at 0 it is as if it were not there */
    Totals totals;
    mpq_t covered_quantity, covered_amount;

    /* Private. */
    struct PayerUsage *payer;
    Totals in_hour;
    int64_t round;
} Bucket;

/* What matches one reservation in the present hour. */
typedef struct {
    Decimal quantity;
    int64_t round;
} Demand;

typedef struct PayerUsage {
    const char *name;
    const Contract *contract; /* or NULL */
    Map buckets;
    Demand *demands;
} PayerUsage;

typedef enum { TAKE_OUT = -1, PUT_IN = 1 } Direction;

/* Start with {.deal = deal}. After a failure it is only fit to be done. */
typedef struct {
    const Deal *deal;
    Map payers;     /* of PayerUsage */
    Decimal *pools; /* one for each share, or NULL before the first hour */

    /* Private. */
    Arena arena;
    Map parsed;
    Buffer key;
    int64_t hour, round;
    Direction direction;
    ARRAY(Bucket *) reserved;
} MonthUsage;

/* Ledger lines that are alike in all but their names. */
typedef struct {
    const char *item, *method, *unit;
    const Account *account;
    Decimal price;
    Totals totals;
} Charge;

/* All the charges of an hour, on every cluster, go between these two. To be taken out, they must be those that were put
 * in. */
void month_usage_begin_hour(MonthUsage *usage, int64_t start, Direction direction);
int month_usage_add(MonthUsage *usage, const Charge *charge, Error *error);
void month_usage_end_hour(MonthUsage *usage);
void month_usage_done(MonthUsage *usage);

/* Where a charge of the latest hour goes. */
typedef struct {
    const char *payer;              /* NULL if it is in a pool */
    const Reservation *reservation; /* or NULL */
    Fraction covered;               /* the share of it that the reservation covers */
} Destination;

Destination month_usage_trace(MonthUsage *usage, const Charge *charge, Workings *workings);
