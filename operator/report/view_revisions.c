/* Every result that each hour has had, and why it changed. The figures are those of the lines that the query selects.
 */
#include "base/text.h"
#include "report/views.h"

static const Heading HEADINGS[] = {
    {"hour", false},    {"model", false},    {"cluster", false},  {"item", false},    {"method", false},
    {"revision", true}, {"recorded", false}, {"phase", false},    {"quantity", true}, {"unit", false},
    {"amount", true},   {"delta", true},     {"currency", false}, {"reason", false},
};

typedef struct {
    Totals totals;
    Decimal previous_amount;
    const char *previous_currency;
    const Scan *scan;
    bool selected; /* this revision has some of those */
    bool shown;    /* an earlier revision of this hour had, so that a charge which went away shows as 0 */
} View;

static int on_fact(void *context, Fact *fact, Error *error)
{
    View *view = context;
    view->selected = true;
    return totals_add(&view->totals, fact_totals(fact), error);
}

static int write_revision(const View *view, const Fact *fact, Error *error)
{
    const Hour *hour = fact->hour;
    Decimal change = view->totals.amount;
    if (view->shown && text_equal(view->previous_currency, fact->terms->currency) &&
        decimal_add(&change, decimal_negate(view->previous_amount), error) < 0)
        return -1;
    const DecimalText number = decimal_format(decimal_from_integer(hour->result.number)),
                      quantity = decimal_format(view->totals.quantity), amount = decimal_format(view->totals.amount),
                      delta = decimal_format(change);
    /* A correction's name and reason may speak of other tenants. */
    const char *reason =
        view->scan->query->scope.cluster && hour->result.correction ? "correction" : hour->result.reason;
    const TimeText recorded = timestamp_format(hour->result.created);
    const char *row[COUNT_OF(HEADINGS)] = {
        fact->hour_text.text,  hour->model,
        hour->id.cluster,      hour->item,
        hour->method,          number.text,
        recorded.text,         phase_name(hour->result.phase),
        quantity.text,         fact->terms->unit,
        amount.text,           delta.text,
        fact->terms->currency, reason,
    };
    return sheet_add(view->scan->sheet, row, error);
}

static int on_result(void *context, Fact *fact, Error *error)
{
    View *view = context;
    view->shown &= fact->hour->result.number > 1;
    bool shows = view->shown || view->selected || !fact->narrowed;
    if (shows && write_revision(view, fact, error) < 0)
        return -1;
    *view = (View){.previous_amount = view->totals.amount,
                   .previous_currency = fact->terms->currency,
                   .scan = view->scan,
                   .shown = shows};
    return 0;
}

Headings view_revisions_headings(void)
{
    Headings headings = {0};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        *ARRAY_PUSH(&headings) = HEADINGS[i];
    return headings;
}

int view_revisions(Ledger *ledger, Scan scan, Sink sink, Error *error)
{
    AUTO(array_done) Headings headings = view_revisions_headings();
    AUTO(sheet_freep) Sheet *sheet = scan_open_sheet(&scan, &headings, sink, error);
    View view = {.scan = &scan};
    scan.on_fact = on_fact;
    scan.on_result = on_result;
    scan.context = &view;
    return !sheet || report_scan(ledger, &scan, error) < 0 ? -1 : sheet_finish(sheet, error);
}
