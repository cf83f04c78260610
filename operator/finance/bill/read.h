/* Feeds a Month from the ledger, with the charges of the operator's own cluster. */
#pragma once

#include "finance/bill/month.h"

/* Reads only the month's hours, which is quick, and gives it its fingerprint. */
int month_read_hours(Month *month, Ledger *ledger, Error *error);
/* After that: reads the subtotals, which gives it its Bills. `earlier`, unless it is NULL, is the month as it was last
 * read, with the same residents. If all its results still stand, only newer ones are read. */
int month_read_charges(Month *month, const Month *earlier, Ledger *ledger, Error *error);
