/* Every line as a row of the FinOps FOCUS Cost and Usage dataset. An empty cell is a null. */
#include <string.h>

#include "base/text.h"
#include "base/zone.h"
#include "report/focus.h"
#include "report/views.h"

/* Each column's name, whether it is a figure, and its value in on_fact(). Custom columns must come last. */
#define COLUMNS(X)                                                                                            \
    X("BilledCost", true, amount.text)                                                                        \
    X("BillingAccountId", false, text_or(account->project, UNATTRIBUTED))                                     \
    X("BillingAccountName", false, account->project)                                                          \
    X("BillingCurrency", false, fact->terms->currency)                                                        \
    X("BillingPeriodEnd", false, view->month_end.text)                                                        \
    X("BillingPeriodStart", false, view->month_start.text)                                                    \
    X("ChargeCategory", false, "Usage")                                                                       \
    X("ChargeClass", false, "") /* a corrected hour replaces its rows; "Correction" would be added to them */ \
    X("ChargeDescription", false, buffer_text(&view->description))                                            \
    X("ChargeFrequency", false, "Usage-Based")                                                                \
    X("ChargePeriodEnd", false, view->hour_end.text)                                                          \
    X("ChargePeriodStart", false, fact->hour_text.text)                                                       \
    X("ConsumedQuantity", true, consumed.text)                                                                \
    X("ConsumedUnit", false, buffer_text(&view->unit))                                                        \
    X("ContractedCost", true, amount.text)                                                                    \
    X("ContractedUnitPrice", true, price.text)                                                                \
    X("EffectiveCost", true, amount.text)                                                                     \
    X("HostProviderName", false, view->issuer)                                                                \
    X("InvoiceIssuerName", false, view->issuer)                                                               \
    X("ListCost", true, amount.text)                                                                          \
    X("ListUnitPrice", true, price.text)                                                                      \
    X("PricingQuantity", true, quantity.text)                                                                 \
    X("PricingUnit", false, buffer_text(&view->unit))                                                         \
    X("ProviderName", false, view->issuer) /* this and the next are for readers of 1.2 */                     \
    X("PublisherName", false, view->issuer)                                                                   \
    X("ResourceId", false, buffer_text(&resource))                                                            \
    X("ResourceName", false, fact->line->name)                                                                \
    X("ServiceCategory", false, "Compute")                                                                    \
    X("ServiceName", false, hour->item)                                                                       \
    X("ServiceProviderName", false, view->issuer)                                                             \
    X("ServiceSubcategory", false, "Containers")                                                              \
    X("SkuId", false, hour->id.key)                                                                           \
    X("SkuMeter", false, hour->method)                                                                        \
    X("SkuPriceDetails", false, "") /* required beside SkuPriceId, and may be null */                         \
    X("SkuPriceId", false, buffer_text(&price_id))                                                            \
    X("SubAccountId", false, buffer_text(&sub_account))                                                       \
    X("SubAccountName", false, account->namespace)                                                            \
    X("Tags", false, buffer_text(&tags))                                                                      \
    X("x_Cluster", false, hour->id.cluster)                                                                   \
    X("x_CostModel", false, hour->model)                                                                      \
    X("x_Phase", false, phase_name(hour->result.phase))                                                       \
    X("x_Revision", true, view->revision.text)

#define AS_HEADING(name, figure, value) {name, figure},
#define AS_CELL(name, figure, value) value,

static Heading HEADINGS[] = {COLUMNS(AS_HEADING)};

typedef struct {
    Sheet *sheet;
    const char *issuer;
    /* What the rows of the present hour share. */
    TimeText month_start, month_end, hour_end;
    DecimalText revision;
    Buffer unit, description;
} View;

static void view_done(View *view)
{
    sheet_freep(&view->sheet);
    buffer_done(&view->unit);
    buffer_done(&view->description);
}

static int on_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    View *view = context;
    const char *zone = fact->terms->time_zone;
    view->month_start = timestamp_format(zone_day_start(zone, (Date){fact->date.year, fact->date.month, 1}));
    view->month_end = timestamp_format(zone_day_start(zone, (Date){fact->date.year, fact->date.month + 1, 1}));
    view->hour_end = timestamp_format(fact->hour->id.start + HOUR);
    view->revision = decimal_format(decimal_from_integer(fact->hour->result.number));
    buffer_truncate(&view->unit, 0);
    focus_unit(text_or(fact->terms->unit, "Units"), &view->unit);
    buffer_truncate(&view->description, 0);
    buffer_printf(&view->description, "%s %s", fact->hour->item, fact->hour->method);
    return 0;
}

/* The quantity without the minimum duration. */
static int consumed_quantity(const Fact *fact, Decimal *quantity, Error *error)
{
    size_t steps = fact->type == METER_GAUGE ? strlen(fact->hour->result.coverage.steps) : 1;
    return decimal_scale(fact->line->sum, 1, (DecimalUnits)(steps ? steps : 1) * fact->terms->divisor, QUANTITY_PLACES,
                         quantity, error);
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    View *view = context;
    const Hour *hour = fact->hour;
    const Account *account = &fact->subtotal->account;
    Decimal used;
    if (consumed_quantity(fact, &used, error) < 0)
        return -1;

    AUTO(buffer_done) Buffer resource = {0};
    AUTO(buffer_done) Buffer sub_account = {0};
    AUTO(buffer_done) Buffer price_id = {0};
    focus_resource_id(hour->id.cluster, account->project, account->namespace, fact->line->name, &resource);
    if (*account->namespace)
        buffer_printf(&sub_account, "%s/%s", hour->id.cluster, account->namespace);
    AUTO(buffer_done) Buffer tags = {0};
    focus_tags(account, fact->line->attributes, &tags);
    buffer_add(&price_id, hour->id.key);
    fact_describe_match(fact, &price_id);

    const DecimalText amount = decimal_format(fact->line->totals.amount), price = decimal_format(fact->subtotal->price),
                      quantity = decimal_format(fact->line->totals.quantity), consumed = decimal_format(used);
    const char *row[] = {COLUMNS(AS_CELL)};
    return sheet_add(view->sheet, row, error);
}

int view_focus(Ledger *ledger, Scan scan, Sink sink, Error *error)
{
    const Headings headings = {.items = HEADINGS, .count = COUNT_OF(HEADINGS)};
    AUTO(view_done) View view = {.sheet = scan_open_sheet(&scan, &headings, sink), .issuer = scan.query->issuer};
    scan.lines = scan.attributes = scan.row_per_line = true;
    scan.on_hour = on_hour;
    scan.on_fact = on_fact;
    scan.context = &view;
    return report_scan(ledger, &scan, error) < 0 ? -1 : sheet_finish(view.sheet, error);
}
