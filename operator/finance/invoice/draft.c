#include "finance/invoice/draft.h"

#include <string.h>

#include "base/invariant.h"
#include "base/text.h"
#include "billing/hours/enrol.h"
#include "finance/invoice/series.h"
#include "finance/invoice/stored.h"

int draft_update(Draft *draft, Ledger *ledger, const char *deal, YearMonth month, HarvestOrder order, Error *error)
{
    if (!text_equal(draft->deal.text, deal)) {
        draft_done(draft);
        if (deal_decode(deal, month, &draft->deal, error) < 0)
            return -1;
        draft->usage.deal = &draft->deal;
    }
    AUTO(harvest_done) Harvest before = draft->harvest;
    order.deal = &draft->deal;
    if (harvest_month(ledger, &order, &draft->harvest, error) < 0)
        return -1;
    ledger_begin(ledger, LEDGER_READ);
    usage_follow(ledger, &draft->usage, &before.results, &draft->harvest.results);
    return ledger_end(ledger, error);
}

void draft_done(Draft *draft)
{
    month_usage_done(&draft->usage);
    harvest_done(&draft->harvest);
    deal_done(&draft->deal);
    *draft = (Draft){0};
}

static int desk_begin(Desk *desk, Error *error)
{
    if (!desk->ledger && !(desk->ledger = ledger_open(desk->location, LEDGER_WRITE, error)))
        return -1;
    ledger_begin(desk->ledger, LEDGER_WRITE);
    if (ledger_lacks_shown_results(desk->ledger, desk->plan))
        ledger_abort(desk->ledger, &(Error){ERROR_CONFLICT, .message = "it lacks results that a CostModel shows"});
    return 0;
}

int desk_drop(Desk *desk, const Period *period, Error *error)
{
    if (desk_begin(desk, error) < 0)
        return -1;
    ledger_drop_period(desk->ledger, period);
    return ledger_end(desk->ledger, error);
}

void desk_done(Desk *desk)
{
    ledger_closep(&desk->ledger);
}

/* Gives each its number, if the period is closed. */
static int encode_all(const Draft *draft, Period *period, const Invoices *invoices, const char *message,
                      StoredInvoices *stored, Arena *arena, Error *error)
{
    AUTO(array_done) InvoiceList sorted = invoices_sorted(invoices);
    ARRAY_FOREACH (entry, &sorted) {
        Invoice invoice = **entry;
        const int64_t number = period->closed ? ++period->last_number : 0;
        invoice.model = period->model;
        invoice.number = number ? invoice_number(period->series, number, arena) : "";
        invoice.issued = period->closed;
        invoice.incomplete_hours = draft->harvest.incomplete_hours;
        invoice.message = message;
        AUTO(json_freep) cJSON *json = invoice_encode(&invoice, error);
        if (!json)
            return -1;
        const char *body = json_print_to(json, arena);
        *ARRAY_PUSH(stored) = (StoredInvoice){period->series,
                                              invoice.payer,
                                              period->month,
                                              number,
                                              arena_strdup(arena, digest_of(body, strlen(body)).text),
                                              body};
    }
    return 0;
}

static Digest digest_all(const StoredInvoices *stored)
{
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_FOREACH (invoice, stored)
        buffer_add(&text, invoice->digest);
    return digest_of(buffer_text(&text), text.length);
}

/* Months close in order, and each takes up the numbers where the last left them. */
static void check_turn(Ledger *ledger, const Period *period, int64_t first_number)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Periods periods = ledger_periods(ledger, &arena);
    const Period *last = NULL;
    ARRAY_FOREACH (other, &periods)
        last = other->closed && text_equal(other->series, period->series) ? other : last;
    if ((last && last->month >= period->month) || (last ? last->last_number : 0) != first_number)
        ledger_abort(ledger, &(Error){ERROR_CONFLICT, .message = "another operator has just closed a month"});
}

int draft_store(Draft *draft, Desk *desk, Period period, const Invoices *invoices, const char *message, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) StoredInvoices stored = {0};
    const int64_t first_number = period.last_number;
    period.fingerprint = period.closed ? draft->harvest.fingerprint.text : "";
    if (encode_all(draft, &period, invoices, message, &stored, &arena, error) < 0)
        return -1;
    INVARIANT(!period.closed || period.last_number == first_number + (int64_t)stored.count);
    const Digest digest = digest_all(&stored);
    if (!period.closed && text_equal(digest.text, draft->stored.text))
        return 0;

    if (desk_begin(desk, error) < 0)
        return -1;
    if (period.closed)
        check_turn(desk->ledger, &period, first_number);
    ledger_save_period(desk->ledger, &period, draft->deal.text, &stored, &draft->harvest.results);
    draft->stored = digest;
    return ledger_end(desk->ledger, error);
}
