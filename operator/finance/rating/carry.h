/* Lines 8 and 9 of a month's invoices, which depend on what earlier months have invoiced. Pure. */
#pragma once

#include "finance/rating/deal.h"
#include "finance/rating/invoice.h"

/* What later months need of an invoice: one of its lines or, as LINE_USAGE, the sum of lines 1 to 7. */
typedef struct {
    LineType type;
    YearMonth invoiced; /* the invoice's month */
    YearMonth month;    /* that it is for */
    const char *name, *contract, *quantity;
    Decimal amount;
    bool named;   /* a Contract named its payer in that month */
    bool foreign; /* it is of another series, and counts only for a Contract of its name */
} Posting;

typedef ARRAY(Posting) Postings;

/* The invoices of a series so far. The zero value is empty. */
typedef struct History {
    const struct History *earlier; /* optional; so drafts can lie on top of what was issued */
    Arena arena;
    Map by_payer;
    Map corrected; /* the months that it has a Correction for, as keys */
} History;

/* It copies what it keeps. `deal` is that of the invoice's month. */
int history_add(History *history, const Invoice *invoice, const Deal *deal, Error *error);
/* Only its adjustments and credits, for a Contract that has moved to another model. */
void history_add_foreign(History *history, const Invoice *invoice);
/* Oldest first. The caller calls array_done(). */
Postings history_of(const History *history, const char *payer);
/* Adds every payer that it has as a key. */
void history_payers(const History *history, Map *payers);
/* What the payer has drawn of the credit. A Contract that is made again under another name goes on from there. */
Decimal history_drawn(const History *history, const char *payer, const Contract *contract, const Credit *credit);
void history_done(History *history);

/* A closed month whose usage is no longer what it was closed with. */
typedef struct {
    YearMonth month;
    const Map *owed;    /* lines 1 to 7 as they now come out: a Decimal for each payer */
    const char *causes; /* of the changes that are yet to be invoiced */
} Change;

typedef ARRAY(Change) Changes;

typedef struct {
    const Deal *deal;
    const Contracts *contracts; /* the valid ones, those that have ended too */
    const History *history;
    const Changes *changes; /* in order of time; NULL unless this is the first open month */
} Carry;

/* Adds to the invoices of invoices_rate(). They then refer to the arguments. */
int invoices_carry(const Carry *carry, Invoices *invoices, Error *error);
