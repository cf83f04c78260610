/* What an hour's usage costs: a line for each resource, a subtotal for each account, and their total. */
#pragma once

#include "ledger/format/usage.h"

enum { NO_OVERRIDE = -1 };

typedef struct {
    Decimal quantity, amount;
} Totals;

/* Of the lines that have a reading of meter.used. The zero value is none. */
typedef struct {
    Decimal used, held; /* quantities; `held` is without minimums */
    Decimal wasted;
    bool read;
} Efficiency;

/* The resources of one account, which all have one price. */
typedef struct {
    Totals totals;
    Efficiency efficiency;
    Decimal price;
    Account account;
    int override; /* its place in the tariff, or NO_OVERRIDE */
    int64_t resources;
} Subtotal;

/* The charges for a Usage, which they refer to. The zero value is empty. */
typedef struct {
    Totals totals;
    ARRAY(Subtotal) subtotals; /* each takes the next `resources` of the lines */
    ARRAY(Totals) lines;       /* one for each resource of the usage, in its order */
} Charges;

int totals_add(Totals *sum, const Totals *more, Error *error);
int efficiency_add(Efficiency *sum, const Efficiency *more, Error *error);
bool totals_equal(const Totals *left, const Totals *right);

/* Is each line in one subtotal, each subtotal the sum of its lines, and the total that of the subtotals? */
bool charges_add_up(const Charges *charges);
void charges_done(Charges *charges);
