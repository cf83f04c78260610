/* The months that are being invoiced, their invoices, and the results that those were worked out from. */
#pragma once

#include "base/month.h"
#include "ledger/hours.h"

/* One month of one series. A series is named after the CostModel that began it, and goes on through a rename. */
typedef struct {
    const char *series;
    YearMonth month;
    const char *model, *biller, *currency, *time_zone;
    int64_t first_draft;

    /* The rest is 0 or empty until it is closed. */
    int64_t closed;
    int64_t sequence;        /* of the biller, with this closing */
    int64_t last_revision;   /* of the whole ledger: changes up to it have been invoiced */
    int64_t last_number;     /* of the series, with this month's invoices */
    const char *fingerprint; /* of its results */
} Period;

typedef ARRAY(Period) Periods;

/* By month, then series. Text is put in the arena, and the caller calls array_done(). */
Periods ledger_periods(Ledger *ledger, Arena *arena);
/* The terms that its invoices were worked out under. */
const char *ledger_period_deal(Ledger *ledger, const Period *period, Arena *arena);
/* The series that last invoiced an hour which the model has inherited, or "". */
const char *ledger_inherited_series(Ledger *ledger, const char *model, Arena *arena);
/* The models that opened the hours which it has inherited. Text is put in the arena, and the caller calls array_done().
 */
Strings ledger_predecessors(Ledger *ledger, const char *model, Arena *arena);
/* The start of the first hour that it owns, or 0. */
int64_t ledger_first_owned(Ledger *ledger, const char *model);

typedef struct {
    const char *series, *payer;
    YearMonth month;
    int64_t number; /* 0 for a draft */
    const char *digest;
    const char *body; /* the Invoice's status */
} StoredInvoice;

typedef ARRAY(StoredInvoice) StoredInvoices;

/* By payer, and only `payer`'s unless that is NULL. The invoice is borrowed, and has no body unless that is asked for.
 */
void ledger_visit_invoices(Ledger *ledger, const Period *period, const char *payer, bool bodies,
                           void (*visit)(void *context, const StoredInvoice *), void *context);

/* One hour's result, under the names that its month knows its method by. */
typedef struct {
    HourId id;
    int64_t revision;
    const char *item, *method, *unit;
} InvoicedResult;

/* In order of time, cluster and key. */
typedef ARRAY(InvoicedResult) InvoicedResults;

/* Those of a closed period or, with `others`, those that other series have invoiced in the same hours. Text is put in
 * the arena, and the caller calls array_done(). */
InvoicedResults ledger_invoiced_results(Ledger *ledger, const Period *period, bool others, Arena *arena);

/* Replaces an open period and its drafts. If the period is now closed, the biller's sequence rises, and the results are
 * kept with it. It fails the transaction if the stored period is closed already. */
void ledger_save_period(Ledger *ledger, const Period *period, const char *deal, const StoredInvoices *invoices,
                        const InvoicedResults *results);
/* With its drafts, unless it is closed. */
void ledger_drop_period(Ledger *ledger, const Period *period);

/* What has happened to a model's hours, in short. */
typedef struct {
    int64_t last_revision;
    int64_t inherited; /* how many of them another model opened */
} LedgerNews;

LedgerNews ledger_news(Ledger *ledger, const char *model);
/* The start of the first hour that has a revision after this one, or 0. */
int64_t ledger_first_revised(Ledger *ledger, int64_t revision);
