#include "finance/invoice/stored.h"

#include "base/text.h"
#include "ledger/lines.h"

typedef struct {
    Ledger *ledger;
    MonthUsage *usage;
    const InvoicedResult *result;
} Feed;

static bool on_subtotal(void *context, const StoredSubtotal *stored)
{
    const Feed *feed = context;
    const Subtotal *subtotal = &stored->subtotal;
    const Charge charge = {feed->result->item, feed->result->method, feed->result->unit,
                           &subtotal->account, subtotal->price,      subtotal->totals};
    Error error;
    if (month_usage_add(feed->usage, &charge, &error) < 0)
        ledger_abort(feed->ledger, &error);
    return !ledger_failed(feed->ledger);
}

static size_t count_at(const InvoicedResult *results, size_t count, int64_t start)
{
    size_t same = 0;
    while (same < count && results[same].id.start == start)
        same++;
    return same;
}

void usage_read_hour(Ledger *ledger, MonthUsage *usage, const InvoicedResult *results, size_t count,
                     Direction direction)
{
    if (!count)
        return;
    month_usage_begin_hour(usage, results->id.start, direction);
    for (size_t i = 0; i < count; i++)
        ledger_visit_subtotals(ledger, results[i].revision, (LineReading){0}, on_subtotal,
                               &(Feed){ledger, usage, results + i});
    month_usage_end_hour(usage);
}

static bool results_equal(const InvoicedResult *left, const InvoicedResult *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (left[i].revision != right[i].revision || !text_equal(left[i].item, right[i].item) ||
            !text_equal(left[i].method, right[i].method))
            return false;
    return true;
}

void usage_follow(Ledger *ledger, MonthUsage *usage, const InvoicedResults *before, const InvoicedResults *after)
{
    size_t old = 0, new = 0;
    for (int64_t start = usage->deal->start; start < usage->deal->end && !ledger_failed(ledger); start += HOUR) {
        const InvoicedResult *had = old < before->count ? before->items + old : NULL;
        const InvoicedResult *has = new < after->count ? after->items + new : NULL;
        size_t out = had ? count_at(had, before->count - old, start) : 0,
               in = has ? count_at(has, after->count - new, start) : 0;
        if (out != in || (in && !results_equal(had, has, in))) {
            usage_read_hour(ledger, usage, had, out, TAKE_OUT);
            usage_read_hour(ledger, usage, has, in, PUT_IN);
        }
        old += out;
        new += in;
    }
}

void period_read_deal(Ledger *ledger, const Period *period, Deal *deal)
{
    AUTO(arena_done) Arena arena = {0};
    Error error;
    if (deal_decode(ledger_period_deal(ledger, period, &arena), period->month, deal, &error) < 0)
        ledger_abort(ledger, &error);
}

const char *period_payer_column(Ledger *ledger, const Period *period, Arena *arena)
{
    AUTO(deal_done) Deal deal = {0};
    period_read_deal(ledger, period, &deal);
    return ledger_failed(ledger) ? "" : invoicing_column(&deal.invoicing, arena);
}
