#include "finance/invoice/audit.h"

#include <inttypes.h>
#include <string.h>

#include "base/crypto.h"
#include "base/text.h"
#include "finance/invoice/series.h"
#include "finance/invoice/stored.h"
#include "finance/rating/rate.h"

typedef struct {
    Audit *audit;
    const Period *period;
    Invoices expected;
    int64_t number; /* the last that was seen */
} Check;

static void fault(const Check *check, const char *payer, const char *what)
{
    AUTO(buffer_done) Buffer message = {0};
    buffer_printf(&message, "invoices of %s in %s%s%s: %s", check->period->series,
                  month_format(check->period->month).text, *payer ? ", payer " : "", payer, what);
    check->audit->faults++;
    check->audit->on_fault(message.data);
}

static bool has_the_lines_of(const Invoice *invoice, const Invoice *expected)
{
    size_t count = 0;
    for (; count < invoice->lines.count && invoice->lines.items[count].type <= LINE_MINIMUM; count++) {
        const InvoiceLine *line = &invoice->lines.items[count];
        if (!expected || count >= expected->lines.count || line->type != expected->lines.items[count].type ||
            decimal_compare(line->amount, expected->lines.items[count].amount) != 0)
            return false;
    }
    return count == (expected ? expected->lines.count : 0);
}

static void on_invoice(void *context, const StoredInvoice *stored)
{
    Check *check = context;
    AUTO(arena_done) Arena arena = {0};
    AUTO(invoice_done) Invoice invoice = {0};
    Invoice *expected = map_remove(&check->expected.by_payer, stored->payer);
    const int64_t number = check->period->closed ? ++check->number : 0;
    Error error;
    if (!text_equal(digest_of(stored->body, strlen(stored->body)).text, stored->digest))
        fault(check, stored->payer, "it does not have its digest");
    else if (invoice_decode(stored->body, &arena, &invoice, &error) < 0)
        fault(check, stored->payer, error.message);
    else if (stored->number != number ||
             (number && !text_equal(invoice.number, invoice_number(stored->series, number, &arena))))
        fault(check, stored->payer, arena_printf(&arena, "its number should be %" PRId64, number));
    else if (number && !has_the_lines_of(&invoice, expected))
        fault(check, stored->payer, "its lines do not follow from the month's usage and terms");
    if (expected)
        invoice_done(expected);
}

static void check_period(Ledger *ledger, Check *check)
{
    const Period *period = check->period;
    AUTO(arena_done) Arena arena = {0};
    AUTO(deal_done) Deal deal = {0};
    AUTO(month_usage_done) MonthUsage usage = {.deal = &deal};
    Error error;
    if (period->closed) {
        AUTO(array_done) InvoicedResults results = ledger_invoiced_results(ledger, period, false, &arena);
        period_read_deal(ledger, period, &deal);
        usage_follow(ledger, &usage, &(InvoicedResults){0}, &results);
        if (!ledger_failed(ledger) && invoices_rate(&usage, &check->expected, &error) < 0)
            fault(check, "", error.message);
    }
    ledger_visit_invoices(ledger, period, NULL, true, on_invoice, check);
    MAP_FOREACH (missing, &check->expected.by_payer)
        fault(check, missing->key, "the invoice is missing");
    if (period->closed && check->number != period->last_number)
        fault(check, "", arena_printf(&arena, "they should end with number %" PRId64, period->last_number));
    invoices_done(&check->expected);
}

int audit_invoices(Ledger *ledger, Audit *audit, int64_t *checked, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(map_done) Map previous = {0}; /* the last closed period of each series */
    ledger_begin(ledger, LEDGER_READ);
    AUTO(array_done) Periods periods = ledger_periods(ledger, &arena);
    ARRAY_FOREACH (period, &periods) {
        const Period *before = map_get(&previous, period->series);
        const int64_t first = before ? before->last_number : 0;
        Check check = {audit, period, .number = first};
        check_period(ledger, &check);
        *checked += check.number - first;
        if (period->closed)
            map_entry(&previous, period->series)->value = period;
    }
    return ledger_end(ledger, error);
}
