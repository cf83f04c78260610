/* An invoice, and its form as an Invoice's status, which is also the one that the ledger keeps. Pure. */
#pragma once

#include "base/decimal.h"
#include "base/map.h"
#include "base/month.h"
#include "json/json.h"

/* In the order of an invoice. Those up to the minimum follow from the month's usage and deal alone. */
typedef enum {
    LINE_USAGE,
    LINE_RESERVATION,
    LINE_COVERED,
    LINE_TIER,
    LINE_DISCOUNT,
    LINE_SHARE,
    LINE_FEE,
    LINE_MINIMUM,
    LINE_ADJUSTMENT,
    LINE_CORRECTION,
    LINE_CREDIT,
    LINE_TYPES
} LineType;

extern const char *const LINE_TYPE_NAMES[LINE_TYPES];

/* Text that a line does not have is NULL or empty. */
typedef struct {
    LineType type;
    const char *name; /* of its clause */
    const char *item, *method, *unit;
    const char *quantity, *price;
    YearMonth month; /* that an adjustment or a correction is for */
    const char *contract;
    const char *formula; /* how the amount comes about, in figures */
    const char *reason;
    Decimal amount;
} InvoiceLine;

typedef struct {
    const char *model, *payer, *currency;
    YearMonth month;
    const char *contract; /* the payer's in this month */
    const char *number;   /* empty for a draft */
    int64_t issued;
    int64_t incomplete_hours;
    const char *message; /* what a draft leaves out */
    ARRAY(InvoiceLine) lines;
} Invoice;

/* The sum of the lines up to and including this type. */
int invoice_sum(const Invoice *invoice, LineType last, Decimal *sum, Error *error);
/* Has it a line that follows from the month's own usage and deal? */
bool invoice_has_charges(const Invoice *invoice);
/* With the decimals of the currency. */
DecimalText invoice_format(const Invoice *invoice, Decimal amount);

cJSON *invoice_encode(const Invoice *invoice, Error *error);
/* Text is put in the arena. It fails unless the stated total is that of the lines. */
int invoice_decode(const char *text, Arena *arena, Invoice *invoice, Error *error);
void invoice_done(Invoice *invoice);

/* Those of one month. The zero value is empty. */
typedef struct {
    Arena arena;
    Map by_payer;
} Invoices;

typedef ARRAY(Invoice *) InvoiceList;

/* The payer's, which is added if it is new. */
Invoice *invoices_find(Invoices *invoices, const char *payer);
/* By payer. The caller calls array_done(). */
InvoiceList invoices_sorted(const Invoices *invoices);
void invoices_done(Invoices *invoices);
