/* Hands a query's conditions down to the ledger, so that it reads little more than what they select. */
#pragma once

#include "ledger/lines.h"
#include "report/query.h"

/* The zero value is empty. */
typedef struct {
    LineReading reading;

    /* Private. */
    AccountIds accounts;
    int64_t subtotals, all_accounts;
    bool settled;
} Sieve;

/* Its reading passes exactly the lines that the query's conditions on lines do. It refers to the query. */
Sieve sieve_of(const ReportQuery *query, bool attributes);
/* For after each result of which only some subtotals were wanted, with the number that were read. Once they outnumber
 * the ledger's accounts, it pays to ask which of those `may_pass`; the reading then keeps to them, if they are few. */
void sieve_learn(Sieve *sieve, Ledger *ledger, int64_t subtotals, bool (*may_pass)(void *context, const Account *),
                 void *context);
void sieve_done(Sieve *sieve);
