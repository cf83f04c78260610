#include "finance/focus/invoiced.h"

#include "base/text.h"
#include "finance/invoice/stored.h"

/* An invoice, and what its rows so far come to. */
typedef struct {
    Invoice invoice;
    Decimal billed;
    Map used; /* by reservation: the Totals of its Used rows, at its own price */
} Statement;

struct InvoicedMonth {
    const Period *period;
    bool whole;
    Arena arena;
    Deal deal;
    MonthUsage usage;
    InvoicedResults results;
    size_t next;  /* the first result whose hour has not been read into the usage */
    size_t first; /* of the latest hour that has */
    size_t found;
    Map statements; /* by payer */
    Ledger *ledger;
};

static void on_invoice(void *context, const StoredInvoice *stored)
{
    InvoicedMonth *month = context;
    Statement *statement = map_entry(&month->statements, stored->payer)->value =
        arena_alloc(&month->arena, 1, sizeof *statement);
    Error error;
    if (invoice_decode(stored->body, &month->arena, &statement->invoice, &error) < 0)
        ledger_abort(month->ledger, &error);
}

InvoicedMonth *invoiced_month_read(Ledger *ledger, const Period *period, bool whole)
{
    InvoicedMonth *month = xcalloc(1, sizeof *month);
    *month = (InvoicedMonth){period, whole, .usage.deal = &month->deal, .ledger = ledger};
    period_read_deal(ledger, period, &month->deal);
    month->results = ledger_invoiced_results(ledger, period, false, &month->arena);
    ledger_visit_invoices(ledger, period, NULL, true, on_invoice, month);
    return month;
}

void invoiced_month_freep(InvoicedMonth **pointer)
{
    AUTO(freep) InvoicedMonth *month = TAKE(*pointer);
    if (!month)
        return;
    MAP_FOREACH (entry, &month->statements) {
        Statement *statement = entry->value;
        invoice_done(&statement->invoice);
        map_done_values(&statement->used);
    }
    map_done(&month->statements);
    array_done(&month->results);
    month_usage_done(&month->usage);
    deal_done(&month->deal);
    arena_done(&month->arena);
}

const InvoicedResult *invoiced_month_find(InvoicedMonth *month, HourId id)
{
    const InvoicedResult *results = month->results.items;
    while (month->next < month->results.count && results[month->next].id.start <= id.start) {
        month->first = month->next++;
        while (month->next < month->results.count && results[month->next].id.start == results[month->first].id.start)
            month->next++;
        /* A reservation's share of a line depends on the payer's whole hour. */
        if (month->whole && month->deal.contracts.count)
            usage_read_hour(month->ledger, &month->usage, results + month->first, month->next - month->first, PUT_IN);
    }
    for (size_t i = month->first; i < month->next; i++)
        if (results[i].id.start == id.start && text_equal(results[i].id.cluster, id.cluster) &&
            text_equal(results[i].id.key, id.key))
            return &results[i];
    return NULL;
}

void invoiced_month_count(InvoicedMonth *month)
{
    month->found++;
}

/* One that rounds to 0 has no line, and so no cost to spread over its use. */
static Decimal effective_price(const Invoice *invoice, const Reservation *reservation)
{
    ARRAY_FOREACH (line, &invoice->lines)
        if (line->type == LINE_RESERVATION && text_equal(line->name, reservation->name))
            return reservation->price;
    return (Decimal){0};
}

static int write_covered(Statement *statement, const Destination *destination, FocusRow row, Fact *fact, Portion *rest,
                         Sheet *sheet, Error *error)
{
    const Reservation *reservation = destination->reservation;
    const Decimal price = effective_price(&statement->invoice, reservation);
    Portion part;
    Totals used = {0};
    if (portion_split(rest, destination->covered, &part, error) < 0 ||
        decimal_multiply(part.totals.quantity, price, AMOUNT_PLACES, &used.amount, error) < 0)
        return -1;
    used.quantity = part.totals.quantity;
    if (totals_add(map_value(&statement->used, reservation->name, sizeof used), &used, error) < 0)
        return -1;

    AUTO(arena_done) Arena arena = {0};
    const DecimalText effective = decimal_format(used.amount);
    focus_set_line(&row, fact, &part, &arena);
    row.x_LineType = LINE_TYPE_NAMES[LINE_COVERED];
    row.EffectiveCost = effective.text;
    focus_set_invoice(&row, &statement->invoice);
    focus_set_commitment(&row, &statement->invoice, reservation->name, "Used", &arena);
    return focus_row_write(&row, sheet, error);
}

int invoiced_month_write_line(InvoicedMonth *month, const InvoicedResult *result, FocusRow row, Fact *fact,
                              Sheet *sheet, Error *error)
{
    AUTO(workings_done) Workings workings = {0};
    const Charge charge = {result->item,          result->method,    result->unit, &fact->subtotal->account,
                           fact->subtotal->price, fact->line->totals};
    const Destination destination = month_usage_trace(&month->usage, &charge, &workings);
    Statement *statement = destination.payer ? map_get(&month->statements, destination.payer) : NULL;
    Portion rest;
    if (portion_of_line(fact, &rest, error) < 0)
        return -1;
    /* A pool's lines are in the rows of its Share lines. */
    if (month->whole && !statement)
        return 0;
    if (month->whole && destination.reservation) {
        if (write_covered(statement, &destination, row, fact, &rest, sheet, error) < 0)
            return -1;
        if (!rest.totals.quantity.units && !rest.totals.amount.units)
            return 0;
    }

    AUTO(arena_done) Arena arena = {0};
    focus_set_line(&row, fact, &rest, &arena);
    if (statement)
        focus_set_invoice(&row, &statement->invoice);
    if (statement && decimal_add(&statement->billed, rest.totals.amount, error) < 0)
        return -1;
    return focus_row_write(&row, sheet, error);
}

static int write_unused(const Statement *statement, const InvoiceLine *line, FocusRow row, Sheet *sheet, Error *error)
{
    const Totals *used = map_get(&statement->used, line->name);
    Totals unused = {.amount = line->amount};
    if (decimal_parse(line->quantity, DECIMAL_PLACES, &unused.quantity, error) < 0)
        return -1;
    unused.quantity.units -= used ? used->quantity.units : 0;
    unused.amount.units -= used ? used->amount.units : 0;
    unused.quantity.units = unused.quantity.units > 0 ? unused.quantity.units : 0;
    AUTO(arena_done) Arena arena = {0};
    focus_set_unused(&row, &statement->invoice, line, unused, &arena);
    return unused.quantity.units || unused.amount.units ? focus_row_write(&row, sheet, error) : 0;
}

static int write_statement(const InvoicedMonth *month, const Statement *statement, const Map *pools, FocusRow blank,
                           Sheet *sheet, Error *error)
{
    const Invoice *invoice = &statement->invoice;
    AUTO(arena_done) Arena arena = {0};
    Decimal rounding = decimal_negate(statement->billed);
    ARRAY_FOREACH (line, &invoice->lines) {
        if (line->type == LINE_USAGE || line->type == LINE_COVERED) {
            rounding.units += line->amount.units;
            continue;
        }
        const Decimal *pool = line->type == LINE_SHARE ? map_get(pools, line->name) : NULL;
        FocusRow row = blank;
        focus_set_invoice_line(&row, invoice, line, month->period->time_zone, pool ? *pool : (Decimal){0}, &arena);
        if (focus_row_write(&row, sheet, error) < 0 ||
            (line->type == LINE_RESERVATION && write_unused(statement, line, row, sheet, error) < 0))
            return -1;
    }
    focus_set_rounding(&blank, invoice, rounding, &arena);
    return rounding.units || !invoice->lines.count ? focus_row_write(&blank, sheet, error) : 0;
}

int invoiced_month_finish(InvoicedMonth *month, const char *issuer, Sheet *sheet, Error *error)
{
    if (!month->whole || month->found < month->results.count)
        return 0;
    AUTO(map_done_values) Map pools = {0};
    MAP_FOREACH (entry, &month->statements)
        ARRAY_FOREACH (line, &((Statement *)entry->value)->invoice.lines)
            if (line->type == LINE_SHARE)
                ((Decimal *)map_value(&pools, line->name, sizeof(Decimal)))->units += line->amount.units;
    const Period *period = month->period;
    const FocusRow blank =
        focus_month_row(issuer, period->model, period->currency, period->time_zone, period->month, &month->arena);
    MAP_FOREACH (entry, &month->statements)
        if (write_statement(month, entry->value, &pools, blank, sheet, error) < 0)
            return -1;
    return 0;
}
