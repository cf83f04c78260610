#include "billing/audit.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/meter/coverage.h"
#include "billing/price/price.h"
#include "ledger/format/digest.h"
#include "ledger/lines.h"
#include "ledger/references.h"

typedef struct {
    Ledger *ledger;
    LineCursor *cursor;
    Audit *audit;
    const Hour *hour;
    const char *fault; /* the first of this revision */
    Totals of_subtotals, of_lines;
    Efficiency efficiency; /* of the subtotals */
    Decimal price;
    int64_t lines;
} Check;

static bool require(Check *check, bool holds, const char *fault)
{
    check->fault = check->fault || holds ? check->fault : fault;
    return !check->fault;
}

static bool check_line(void *context, const StoredLine *line)
{
    Check *check = context;
    Decimal amount;
    Error error;
    check->lines++;
    check->audit->lines++;
    return require(check,
                   decimal_multiply(line->totals.quantity, check->price, AMOUNT_PLACES, &amount, &error) == 0 &&
                       decimal_compare(amount, line->totals.amount) == 0 &&
                       totals_add(&check->of_lines, &line->totals, &error) == 0,
                   "a line's amount is not its quantity times its price");
}

static bool check_subtotal(void *context, const StoredSubtotal *stored)
{
    Check *check = context;
    const Subtotal *subtotal = &stored->subtotal;
    Error error;
    check->of_lines = (Totals){0};
    check->lines = 0;
    check->price = subtotal->price;
    const bool dropped = check->hour->lines_dropped;
    if (!dropped)
        line_cursor_visit(check->cursor, check->hour->result.id, stored->account_id, check_line, check);
    return require(
        check,
        (dropped || (check->lines == subtotal->resources && totals_equal(&check->of_lines, &subtotal->totals))) &&
            totals_add(&check->of_subtotals, &subtotal->totals, &error) == 0 &&
            efficiency_add(&check->efficiency, &subtotal->efficiency, &error) == 0,
        "a subtotal is not the sum of its lines");
}

static void check_pricing(Check *check)
{
    const Revision *result = &check->hour->result;
    AUTO(arena_done) Arena arena = {0};
    AUTO(usage_done) Usage usage = {0};
    AUTO(charges_done) Charges charges = {0};
    Terms terms = ledger_terms(check->ledger, result->terms, &arena);
    ledger_usage(check->ledger, check->hour, &usage);
    Phase phase = coverage_phase(&usage.coverage, tariff_needs_labels(&terms.tariff));
    Error error;
    require(check,
            price_usage(&terms, &usage, &charges, &error) == 0 && totals_equal(&charges.totals, &result->totals) &&
                result_has_digest(&(Result){&terms, &usage, &charges, phase}, result->digest_version, result->digest),
            "its usage and terms do not give the result that was stored");
    Efficiency worked_out = {0};
    ARRAY_FOREACH (subtotal, &charges.subtotals)
        efficiency_add(&worked_out, &subtotal->efficiency, &error);
    require(check,
            decimal_compare(worked_out.used, check->efficiency.used) == 0 &&
                decimal_compare(worked_out.held, check->efficiency.held) == 0 &&
                decimal_compare(worked_out.wasted, check->efficiency.wasted) == 0,
            "its subtotals do not have the efficiency of its lines");
}

static void check_revision(void *context, const Hour *hour)
{
    Check check = *(const Check *)context;
    check.hour = hour;
    check.audit->hours += hour->result.number <= 1;
    if (!hour->result.id)
        return;
    check.audit->revisions++;
    check.audit->dropped += hour->lines_dropped;
    ledger_visit_subtotals(check.ledger, hour->result.id, (LineReading){.efficiency = true}, check_subtotal, &check);
    if (require(&check, totals_equal(&check.of_subtotals, &hour->result.totals),
                "its total is not that of its lines") &&
        !hour->lines_dropped)
        check_pricing(&check);
    if (!check.fault || ledger_failed(check.ledger))
        return;
    AUTO(buffer_done) Buffer message = {0};
    buffer_printf(&message, "%s %s/%s on %s, revision %" PRId64 ": %s", timestamp_format(hour->id.start).text,
                  hour->item, hour->method, hour->id.cluster, hour->result.number, check.fault);
    check.audit->faults++;
    check.audit->on_fault(message.data);
}

int audit_ledger(Ledger *ledger, Audit *audit, Error *error)
{
    if (ledger_check_storage(ledger, true, error) < 0)
        return -1;
    ledger_begin(ledger, LEDGER_READ);
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings broken = ledger_broken_references(ledger, &arena);
    ARRAY_FOREACH (message, &broken) {
        audit->faults++;
        audit->on_fault(*message);
    }
    AUTO(line_cursor_done) LineCursor cursor = {ledger, .reading = &(LineReading){0}};
    ledger_visit_hours(ledger, (HourFilter){.history = true}, check_revision,
                       &(Check){.ledger = ledger, .cursor = &cursor, .audit = audit});
    return ledger_end(ledger, error);
}
