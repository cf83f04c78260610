/* Lines 1 to 7 of a month's invoices, as docs/invoices.md sets them out. Each is worked out in exact fractions, and
 * rounded once. Pure. */
#pragma once

#include "finance/rating/invoice.h"
#include "finance/rating/usage.h"

/* `invoices` starts empty, and refers to the usage and its deal. */
int invoices_rate(const MonthUsage *usage, Invoices *invoices, Error *error);
/* The payer's invoice under this deal, which is added if it is new. */
Invoice *invoices_open(Invoices *invoices, const Deal *deal, const char *payer);
