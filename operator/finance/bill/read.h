/* Feeds a Month from the ledger, with the charges of the operator's own cluster. */
#pragma once

#include "finance/bill/month.h"

/* Reads only the month's hours, which is quick, and gives it its fingerprint. */
int month_read_hours(Month *month, Ledger *ledger, Error *error);
/* After that: reads the subtotals, which gives it its Bills. */
int month_read_charges(Month *month, Ledger *ledger, Error *error);
