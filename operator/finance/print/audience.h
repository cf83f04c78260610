/* What an invoice takes to be seen by someone who may see only some charges, and what they see of it. */
#pragma once

#include "finance/rating/invoice.h"
#include "ledger/invoices.h"

/* Start with {ledger, periods}, within a transaction. */
typedef struct {
    Ledger *ledger;
    const Periods *periods;
    Arena arena;
    const char **columns; /* what each period's payers are values of, once it has been read */
} Audience;

/* Adds, as keys, the names of charges (report/rights.h) that audience_admits() may look for. */
void audience_add_names(Audience *audience, const Period *period, const char *payer, Map *names);
/* Are its payer's charges among the `wholes`? A Correction is for whoever had the payer's name in the month that it
 * corrects, which under another invoicing.by was somebody else; those charges are needed too. */
bool audience_admits(Audience *audience, const Period *period, const Invoice *invoice, const Map *wholes);
void audience_done(Audience *audience);

/* Takes out what speaks of other payers. No amount changes. */
void invoice_redact(Invoice *invoice);
