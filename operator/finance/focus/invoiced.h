/* One closed month in a FOCUS export: its hours as they were invoiced, and the rows that make them sum to its invoices.
 * Each function runs within a transaction, which a failure fails. */
#pragma once

#include "finance/focus/rows.h"
#include "ledger/invoices.h"

typedef struct InvoicedMonth InvoicedMonth;

/* Unless the month is exported `whole`, its lines are only given their invoices' numbers. */
InvoicedMonth *invoiced_month_read(Ledger *ledger, const Period *period, bool whole);
void invoiced_month_freep(InvoicedMonth **pointer);

/* The result that was invoiced for the hour, or NULL. Hours must come in order of time. */
const InvoicedResult *invoiced_month_find(InvoicedMonth *month, HourId id);
/* Notes that the result is in the export. */
void invoiced_month_count(InvoicedMonth *month);
/* Writes the rows of a line of that result. `row` is the hour's. */
int invoiced_month_write_line(InvoicedMonth *month, const InvoicedResult *result, FocusRow row, Fact *fact,
                              Sheet *sheet, Error *error);
/* Writes the rows that are no ledger lines, if every result has been counted. */
int invoiced_month_finish(InvoicedMonth *month, const char *issuer, Sheet *sheet, Error *error);
