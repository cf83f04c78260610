/* The part of `ledger verify` that is about invoices. */
#pragma once

#include "billing/audit.h"

/* Holds each invoice to its digest and its total, the numbers to their order, and lines 1 to 7 of each closed month to
 * the results and the deal that it was closed with. It adds the number of issued invoices to `checked`. */
int audit_invoices(Ledger *ledger, Audit *audit, int64_t *checked, Error *error);
