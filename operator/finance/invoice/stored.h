/* Reads what the ledger keeps of a month into the forms that rating takes. Each function runs within a transaction,
 * which a failure fails. */
#pragma once

#include "finance/rating/usage.h"
#include "ledger/invoices.h"

/* Reads all the results of one hour. */
void usage_read_hour(Ledger *ledger, MonthUsage *usage, const InvoicedResult *results, size_t count,
                     Direction direction);
/* Turns the usage of the results `before` into that of `after`, reading only the hours in which they differ. */
void usage_follow(Ledger *ledger, MonthUsage *usage, const InvoicedResults *before, const InvoicedResults *after);
/* The stored deal. Call deal_done(). */
void period_read_deal(Ledger *ledger, const Period *period, Deal *deal);
/* The report column that its payers are values of, such as "dim:team". Text is put in the arena. */
const char *period_payer_column(Ledger *ledger, const Period *period, Arena *arena);
