#include "finance/invoice/closed.h"

#include "base/text.h"
#include "finance/invoice/harvest.h"
#include "finance/invoice/stored.h"
#include "finance/rating/rate.h"

/* One that has been seen with other results than it was closed with. */
typedef struct {
    Digest fingerprint;
    Map owed;
    char *causes;
} ChangedMonth;

typedef struct {
    Ledger *ledger;
    History *history;
    const Deal *deal; /* NULL for another series */
} Recall;

static void on_invoice(void *context, const StoredInvoice *stored)
{
    const Recall *recall = context;
    AUTO(arena_done) Arena arena = {0};
    AUTO(invoice_done) Invoice invoice = {0};
    Error error;
    if (invoice_decode(stored->body, &arena, &invoice, &error) < 0 ||
        (recall->deal && history_add(recall->history, &invoice, recall->deal, &error) < 0))
        ledger_abort(recall->ledger, &error);
    else if (!recall->deal)
        history_add_foreign(recall->history, &invoice);
}

void history_read_period(History *history, Ledger *ledger, const Period *period)
{
    AUTO(deal_done) Deal deal = {0};
    period_read_deal(ledger, period, &deal);
    ledger_visit_invoices(ledger, period, NULL, true, on_invoice, &(Recall){ledger, history, &deal});
}

static int work_out_again(Ledger *ledger, const Deal *deal, const Harvest *harvest, Map *owed, Error *error)
{
    AUTO(month_usage_done) MonthUsage usage = {.deal = deal};
    AUTO(invoices_done) Invoices invoices = {0};
    ledger_begin(ledger, LEDGER_READ);
    usage_follow(ledger, &usage, &(InvoicedResults){0}, &harvest->results);
    if (ledger_end(ledger, error) < 0 || invoices_rate(&usage, &invoices, error) < 0)
        return -1;
    map_done_values(owed);
    MAP_FOREACH (entry, &invoices.by_payer)
        if (invoice_sum(entry->value, LINE_MINIMUM, map_value(owed, entry->key, sizeof(Decimal)), error) < 0)
            return -1;
    return 0;
}

static int look_again(ClosedMonths *closed, Ledger *ledger, HarvestOrder order, const Period *period, Error *error)
{
    AUTO(deal_done) Deal deal = {0};
    AUTO(harvest_done) Harvest harvest = {0};
    ledger_begin(ledger, LEDGER_READ);
    period_read_deal(ledger, period, &deal);
    order.deal = &deal;
    if (ledger_end(ledger, error) < 0 || harvest_month(ledger, &order, &harvest, error) < 0)
        return -1;

    const TimeText name = month_format(period->month);
    if (!map_has(&closed->months, name.text) && text_equal(harvest.fingerprint.text, period->fingerprint) &&
        !map_has(&closed->history.corrected, name.text))
        return 0;
    ChangedMonth *month = map_value(&closed->months, name.text, sizeof *month);
    free(month->causes);
    month->causes = xstrdup(harvest.causes);
    if (text_equal(harvest.fingerprint.text, month->fingerprint.text))
        return 0;
    month->fingerprint = harvest.fingerprint;
    return work_out_again(ledger, &deal, &harvest, &month->owed, error);
}

static bool is_closed_in(const Period *period, const Series *series)
{
    return period->closed && text_equal(period->series, series->name);
}

/* Those of this operator, whose Contracts are on the same API server. */
static int read_other_series(ClosedMonths *closed, Ledger *ledger, const char *biller, const Series *series,
                             const Periods *periods, Error *error)
{
    closed->history.earlier = &closed->foreign;
    ledger_begin(ledger, LEDGER_READ);
    ARRAY_FOREACH (period, periods) {
        if (!period->closed || text_equal(period->series, series->name) || !text_equal(period->biller, biller))
            continue;
        AUTO(buffer_done) Buffer key = {0};
        buffer_printf(&key, "%s %d", period->series, period->month);
        if (!map_has(&closed->foreign_periods, key.data))
            ledger_visit_invoices(ledger, period, NULL, true, on_invoice,
                                  &(Recall){ledger, .history = &closed->foreign});
        map_entry(&closed->foreign_periods, key.data);
    }
    return ledger_end(ledger, error);
}

int closed_months_update(ClosedMonths *closed, Ledger *ledger, const char *biller, const char *model,
                         const Series *series, const Periods *periods, LedgerNews news, Error *error)
{
    if (read_other_series(closed, ledger, biller, series, periods, error) < 0)
        return -1;
    if (!series->last_closed)
        return 0;
    const YearMonth known = closed->through;
    ledger_begin(ledger, LEDGER_READ);
    ARRAY_FOREACH (period, periods)
        if (is_closed_in(period, series) && period->month > known)
            history_read_period(&closed->history, ledger, period);
    const int64_t revised = known ? ledger_first_revised(ledger, closed->news.last_revision) : 0;
    if (ledger_end(ledger, error) < 0)
        return -1;

    const HarvestOrder order = {model, series->name, .known_revision = series->last_closed->last_revision};
    closed->changes.count = 0;
    ARRAY_FOREACH (period, periods) {
        if (!is_closed_in(period, series))
            continue;
        bool stale = period->month > known || news.inherited != closed->news.inherited ||
                     (revised && revised < month_first_hour(period->time_zone, period->month + 1));
        if (stale && look_again(closed, ledger, order, period, error) < 0)
            return error_wrap(error, "working out %s again", month_format(period->month).text);
        const ChangedMonth *month = map_get(&closed->months, month_format(period->month).text);
        if (month)
            *ARRAY_PUSH(&closed->changes) = (Change){period->month, &month->owed, month->causes};
    }
    closed->through = series->last_closed->month;
    closed->news = news;
    return 0;
}

void closed_months_done(ClosedMonths *closed)
{
    MAP_FOREACH (entry, &closed->months) {
        ChangedMonth *month = entry->value;
        map_done_values(&month->owed);
        free(month->causes);
    }
    map_done_values(&closed->months);
    array_done(&closed->changes);
    history_done(&closed->history);
    history_done(&closed->foreign);
    map_done(&closed->foreign_periods);
    *closed = (ClosedMonths){0};
}
