/* Every line, with all that it takes to work its amount out by hand. */
#include <string.h>

#include "base/text.h"
#include "billing/attribute/dimensions.h"
#include "report/views.h"

static const Heading HEADINGS[] = {
    {"hour", false},          {"model", false},      {"cluster", false},  {"project", false}, {"namespace", false},
    {"item", false},          {"method", false},     {"name", false},     {"labels", false},  {"minutesSeen", true},
    {"minimumMinutes", true}, {"mean", true},        {"sum", true},       {"divisor", true},  {"quantity", true},
    {"unit", false},          {"price", true},       {"override", false}, {"amount", true},   {"currency", false},
    {"phase", false},         {"revision", true},    {"pod", false},      {"node", false},    {"device", false},
    {"workload", false},      {"dimensions", false}, {"sources", false},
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

/* "team: sources[1] podLabel example.com/team, pool: sources[0] value" */
static void describe_sources(const Dimensions *dimensions, const char *sources, Buffer *out)
{
    for (size_t i = 0; i < dimensions->count; i++) {
        const DimensionSource *source = dimension_source(dimensions, i, sources);
        if (!source)
            continue;
        buffer_separate(out, ", ");
        buffer_printf(out, "%s: sources[%td] %s", dimensions->items[i].name,
                      source - dimensions->items[i].sources.items,
                      source->kind == SOURCE_VALUE ? SOURCE_KIND_NAMES[SOURCE_VALUE] : source->key);
    }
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
    const Attributes *attributes = line->attributes ? line->attributes : &NO_ATTRIBUTES;
    AUTO(buffer_done) Buffer sources = {0};
    describe_sources(&fact->terms->dimensions, attributes->sources, &sources);
    Efficiency reading;
    if (fact_efficiency(fact, &reading, error) < 0)
        return -1;
    const EfficiencyText efficiency = efficiency_format(&reading);

    const DecimalText seen = minutes_text(steps ? line->points * HOUR / (int64_t)steps : 0),
                      minimum = minutes_text(fact->terms->minimum_duration),
                      usage = quotient_text(line->sum, gauge && line->points ? line->points : 1),
                      divisor = decimal_format(decimal_from_integer(fact->terms->divisor)),
                      quantity = decimal_format(line->totals.quantity), price = decimal_format(fact->subtotal->price),
                      amount = decimal_format(line->totals.amount),
                      revision = decimal_format(decimal_from_integer(hour->result.number));
    const char *row[] = {
        fact->hour_text.text,
        hour->model,
        hour->id.cluster,
        account->project,
        account->namespace,
        hour->item,
        hour->method,
        line->name,
        account->labels,
        line->dropped ? "" : seen.text,
        gauge ? minimum.text : "",
        gauge && !line->dropped ? usage.text : "",
        gauge || line->dropped ? "" : usage.text,
        divisor.text,
        quantity.text,
        fact->terms->unit,
        price.text,
        buffer_text(&override),
        amount.text,
        fact->terms->currency,
        phase_name(hour->result.phase),
        revision.text,
        attributes->pod,
        attributes->node,
        attributes->device,
        attributes->workload,
        text_or(account->dimensions, "{}"),
        buffer_text(&sources),
        efficiency.used.text,
        efficiency.ratio.text,
        efficiency.wasted.text,
    };
    return sheet_add(sheet, row, error);
}

Headings view_lines_headings(const ReportQuery *query)
{
    Headings headings = {0};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        *ARRAY_PUSH(&headings) = HEADINGS[i];
    if (query->efficiency)
        headings_add_efficiency(&headings);
    return headings;
}

int view_lines(Ledger *ledger, Scan scan, Sink sink, Error *error)
{
    AUTO(array_done) Headings headings = view_lines_headings(scan.query);
    AUTO(sheet_freep) Sheet *sheet = scan_open_sheet(&scan, &headings, sink, error);
    scan.lines = scan.attributes = scan.row_per_line = true;
    scan.on_fact = on_fact;
    scan.context = sheet;
    return !sheet || report_scan(ledger, &scan, error) < 0 ? -1 : sheet_finish(sheet, error);
}
