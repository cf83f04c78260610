/* Every line, with all that it takes to work its amount out by hand. */
#include <string.h>

#include "report/views.h"

static Heading HEADINGS[] = {
    {"hour", false},          {"model", false},   {"cluster", false},  {"project", false}, {"namespace", false},
    {"item", false},          {"method", false},  {"name", false},     {"labels", false},  {"minutesSeen", true},
    {"minimumMinutes", true}, {"mean", true},     {"sum", true},       {"divisor", true},  {"quantity", true},
    {"unit", false},          {"price", true},    {"override", false}, {"amount", true},   {"currency", false},
    {"phase", false},         {"revision", true},
};

static DecimalText quotient_text(Decimal value, int64_t divisor)
{
    Error error;
    return decimal_scale(value, 1, divisor, QUANTITY_PLACES, &value, &error) < 0 ? (DecimalText){0}
                                                                                 : decimal_format(value);
}

static DecimalText minutes_text(int64_t seconds)
{
    return quotient_text(decimal_from_integer(seconds), MINUTE);
}

static int on_fact(void *sheet, Fact *fact, Error *error)
{
    const Hour *hour = fact->hour;
    const Account *account = &fact->subtotal->account;
    const StoredLine *line = fact->line;
    bool gauge = fact->type == METER_GAUGE;
    size_t steps = strlen(hour->result.coverage.steps);
    AUTO(buffer_done) Buffer override = {0};
    if (fact->subtotal->override != NO_OVERRIDE)
        buffer_printf(&override, "overrides[%d]:", fact->subtotal->override);
    fact_describe_match(fact, &override);

    const DecimalText seen = minutes_text(steps ? line->points * HOUR / (int64_t)steps : 0),
                      minimum = minutes_text(fact->terms->minimum_duration),
                      usage = quotient_text(line->sum, gauge ? line->points : 1),
                      divisor = decimal_format(decimal_from_integer(fact->terms->divisor)),
                      quantity = decimal_format(line->totals.quantity), price = decimal_format(fact->subtotal->price),
                      amount = decimal_format(line->totals.amount),
                      revision = decimal_format(decimal_from_integer(hour->result.number));
    const char *row[COUNT_OF(HEADINGS)] = {
        fact->hour_text.text,
        hour->model,
        hour->id.cluster,
        account->project,
        account->namespace,
        hour->item,
        hour->method,
        line->name,
        account->labels,
        seen.text,
        gauge ? minimum.text : "",
        gauge ? usage.text : "",
        gauge ? "" : usage.text,
        divisor.text,
        quantity.text,
        fact->terms->unit,
        price.text,
        buffer_text(&override),
        amount.text,
        fact->terms->currency,
        phase_name(hour->result.phase),
        revision.text,
    };
    return sheet_add(sheet, row, error);
}

int view_lines(Ledger *ledger, Scan scan, Sink sink, Error *error)
{
    const Headings headings = {.items = HEADINGS, .count = COUNT_OF(HEADINGS)};
    AUTO(sheet_freep) Sheet *sheet = scan_open_sheet(&scan, &headings, sink);
    scan.lines = scan.row_per_line = true;
    scan.on_fact = on_fact;
    scan.context = sheet;
    return report_scan(ledger, &scan, error) < 0 ? -1 : sheet_finish(sheet, error);
}
