/* Prints the ledger's invoices, by month, series and payer, in flat memory. */
#pragma once

#include "finance/print/page.h"
#include "ledger/ledger.h"
#include "report/sheet.h"

typedef enum { INVOICES_TABLE, INVOICES_CSV, INVOICES_JSON, INVOICES_HTML } InvoicesFormat;

/* As they were typed. Absent is NULL or "". */
typedef struct {
    const char *month, *model, *payer, *format, *language, *issuer;
} InvoiceWords;

typedef struct {
    YearMonth month;
    const char *model, *payer; /* NULL for all */
    InvoicesFormat format;
    Language language;
    const char *issuer;
    /* Not parsed. If set, only invoices whose payers' charges have these names, and nothing in them of other payers. */
    const Map *wholes;
} InvoiceQuery;

/* The query refers to the words. */
int invoice_query_parse(const InvoiceWords *words, InvoiceQuery *query, Error *error);
/* Adds, as keys, the names that could matter among its `wholes`. */
int invoice_query_names(Ledger *ledger, const InvoiceQuery *query, Map *names, Error *error);
/* Sets `count` to how many it has printed. */
int invoices_print(Ledger *ledger, const InvoiceQuery *query, Sink sink, size_t *count, Error *error);
