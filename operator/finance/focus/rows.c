#include "finance/focus/rows.h"

#include <string.h>

#include "base/text.h"
#include "base/zone.h"
#include "finance/focus/values.h"

#define WORDS_HEADING(name) {#name, false},
#define FIGURE_HEADING(name) {#name, true},
#define CELL(name) text_or(row->name, ""),

Headings focus_headings(void)
{
    static Heading headings[] = {FOCUS_COLUMNS(WORDS_HEADING, FIGURE_HEADING)};
    return (Headings){.items = headings, .count = COUNT_OF(headings)};
}

int focus_row_write(const FocusRow *row, Sheet *sheet, Error *error)
{
    const char *cells[] = {FOCUS_COLUMNS(CELL, CELL)};
    return sheet_add(sheet, cells, error);
}

static const char *figure(Decimal value, Arena *arena)
{
    return arena_strdup(arena, decimal_format(value).text);
}

static const char *moment(int64_t time, Arena *arena)
{
    return arena_strdup(arena, timestamp_format(time).text);
}

static const char *month_start(const char *zone, YearMonth month, Arena *arena)
{
    return moment(zone_day_start(zone, month_first_day(month)), arena);
}

static const char *unit_of(const char *unit, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    focus_unit(text_or(unit, "Units"), &text);
    return arena_strdup(arena, buffer_text(&text));
}

static void set_service(FocusRow *row, const char *name, const char *category, Arena *arena)
{
    row->ServiceName = name;
    row->ServiceCategory = text_or(category, "Compute");
    row->ServiceSubcategory = text_empty(category)              ? "Containers"
                              : text_equal(category, "Storage") ? "Block Storage"
                                                                : arena_printf(arena, "Other (%s)", category);
}

/* The specification allows no rounding here. */
static void set_pricing(FocusRow *row, Decimal price, Decimal quantity, Arena *arena)
{
    AUTO(buffer_done) Buffer cost = {0};
    decimal_print_product(price, quantity, &cost);
    row->ListCost = row->ContractedCost = arena_strdup(arena, cost.data);
    row->ListUnitPrice = row->ContractedUnitPrice = figure(price, arena);
    row->PricingQuantity = figure(quantity, arena);
    row->PricingCategory = "Standard";
}

FocusRow focus_month_row(const char *issuer, const char *model, const char *currency, const char *zone, YearMonth month,
                         Arena *arena)
{
    FocusRow row = {.BillingCurrency = currency,
                    .BillingPeriodStart = month_start(zone, month, arena),
                    .BillingPeriodEnd = month_start(zone, month + 1, arena),
                    .x_CostModel = model};
    row.ChargePeriodStart = row.BillingPeriodStart;
    row.ChargePeriodEnd = row.BillingPeriodEnd;
    row.InvoiceIssuerName = row.ProviderName = row.PublisherName = row.ServiceProviderName = row.HostProviderName =
        issuer;
    return row;
}

FocusRow focus_hour_row(const char *issuer, const Fact *fact, Arena *arena)
{
    const Hour *hour = fact->hour;
    const Terms *terms = fact->terms;
    FocusRow row = focus_month_row(issuer, hour->model, terms->currency, terms->time_zone, month_of(fact->date), arena);
    set_service(&row, hour->item, terms->service_category, arena);
    row.ChargeCategory = "Usage";
    row.ChargeFrequency = "Usage-Based";
    row.ChargeDescription = arena_printf(arena, "%s %s", hour->item, hour->method);
    row.ChargePeriodStart = moment(hour->id.start, arena);
    row.ChargePeriodEnd = moment(hour->id.start + HOUR, arena);
    row.PricingUnit = row.ConsumedUnit = unit_of(terms->unit, arena);
    row.SkuId = hour->id.key;
    row.SkuMeter = hour->method;
    row.x_Cluster = hour->id.cluster;
    row.x_Phase = phase_name(hour->result.phase);
    row.x_Revision = figure(decimal_from_integer(hour->result.number), arena);
    return row;
}

int portion_of_line(const Fact *fact, Portion *portion, Error *error)
{
    size_t steps = fact->type == METER_GAUGE ? strlen(fact->hour->result.coverage.steps) : 1;
    portion->totals = fact->line->totals;
    portion->consumed = portion->totals.quantity;
    if (fact->line->dropped)
        return 0;
    return decimal_scale(fact->line->sum, 1, (DecimalUnits)(steps ? steps : 1) * fact->terms->divisor, QUANTITY_PLACES,
                         &portion->consumed, error);
}

static int split_off(Decimal *rest, Fraction share, int places, Decimal *part, Error *error)
{
    AUTO(workings_done) Workings workings = {0};
    if (fraction_round(fraction_multiply(&workings, fraction_of(&workings, *rest), share), places, ROUND_HALF_EVEN,
                       part, error) < 0)
        return -1;
    rest->units -= part->units;
    return 0;
}

int portion_split(Portion *rest, Fraction share, Portion *part, Error *error)
{
    if (split_off(&rest->totals.quantity, share, QUANTITY_PLACES, &part->totals.quantity, error) < 0 ||
        split_off(&rest->totals.amount, share, AMOUNT_PLACES, &part->totals.amount, error) < 0)
        return -1;
    return split_off(&rest->consumed, share, QUANTITY_PLACES, &part->consumed, error);
}

void focus_set_line(FocusRow *row, Fact *fact, const Portion *portion, Arena *arena)
{
    const Account *account = &fact->subtotal->account;
    const char *cluster = fact->hour->id.cluster;
    set_pricing(row, fact->subtotal->price, portion->totals.quantity, arena);
    row->BilledCost = row->EffectiveCost = figure(portion->totals.amount, arena);
    row->ConsumedQuantity = figure(portion->consumed, arena);
    row->BillingAccountId = text_or(account->project, UNATTRIBUTED);
    row->BillingAccountName = row->x_Project = account->project;
    row->SubAccountId = *account->namespace ? arena_printf(arena, "%s/%s", cluster, account->namespace) : NULL;
    row->SubAccountName = account->namespace;
    row->ResourceName = fact->line->name;

    AUTO(buffer_done) Buffer text = {0};
    focus_resource_id(cluster, account->project, account->namespace, fact->line->name, &text);
    row->ResourceId = arena_strdup(arena, text.data);
    buffer_truncate(&text, 0);
    focus_tags(account, fact->line->dropped ? NULL : fact->line->attributes, &text);
    row->Tags = arena_strdup(arena, text.data);
    buffer_truncate(&text, 0);
    buffer_add(&text, fact->hour->id.key);
    fact_describe_match(fact, &text);
    row->SkuPriceId = arena_strdup(arena, text.data);
}

void focus_set_invoice(FocusRow *row, const Invoice *invoice)
{
    row->InvoiceId = invoice->number;
    row->BillingAccountId = invoice->payer;
    row->BillingAccountName = text_equal(invoice->payer, UNATTRIBUTED) ? NULL : invoice->payer;
    row->x_LineType = text_or(row->x_LineType, LINE_TYPE_NAMES[LINE_USAGE]);
}

void focus_set_commitment(FocusRow *row, const Invoice *invoice, const char *reservation, const char *status,
                          Arena *arena)
{
    row->CommitmentDiscountId = arena_printf(arena, "%s/%s/%s", invoice->contract, reservation, invoice->payer);
    row->CommitmentDiscountName = reservation;
    row->CommitmentDiscountCategory = "Usage";
    row->CommitmentDiscountType = "Reservation";
    row->CommitmentDiscountStatus = status;
    row->CommitmentDiscountQuantity = row->PricingQuantity;
    row->CommitmentDiscountUnit = row->PricingUnit;
    if (status) {
        row->PricingCategory = "Committed";
        row->BilledCost = "0";
    }
}

static Decimal number_in(const char *text)
{
    Decimal number = {0};
    (void)decimal_parse(text, DECIMAL_PLACES, &number, &(Error){0});
    return number;
}

static void set_flat(FocusRow *row, const char *category, Decimal amount, Arena *arena)
{
    set_service(row, "Chargeback", "Other", arena);
    row->ChargeCategory = category;
    row->ChargeFrequency = "One-Time";
    row->BilledCost = row->EffectiveCost = row->ListCost = row->ContractedCost = figure(amount, arena);
}

/* Usage and purchases must have a price, and no price may be negative. */
static void set_lump_sum(FocusRow *row, const InvoiceLine *line, Arena *arena)
{
    bool refund = line->amount.units < 0;
    set_pricing(row, refund ? decimal_negate(line->amount) : line->amount, decimal_from_integer(refund ? -1 : 1),
                arena);
    row->PricingUnit = "Units";
    row->ChargeFrequency = "Recurring";
    if (line->type == LINE_FEE)
        return;
    row->ConsumedQuantity = row->PricingQuantity;
    row->ConsumedUnit = row->PricingUnit;
}

static void set_share(FocusRow *row, const Invoice *invoice, const InvoiceLine *line, Decimal pool, Arena *arena)
{
    Decimal ratio = {0};
    if (pool.units > 0)
        (void)decimal_scale(line->amount, decimal_from_integer(1).units, pool.units, PRICE_PLACES, &ratio, &(Error){0});
    row->ResourceId = row->AllocatedMethodId = arena_printf(arena, "share/%s", line->name);
    row->ResourceName = line->name;
    row->AllocatedResourceId = row->AllocatedResourceName = invoice->payer;
    row->AllocatedMethodDetails =
        arena_printf(arena, "{\"Elements\":[{\"AllocatedRatio\":%s}]}", decimal_format(ratio).text);
}

void focus_set_invoice_line(FocusRow *row, const Invoice *invoice, const InvoiceLine *line, const char *zone,
                            Decimal pool, Arena *arena)
{
    static const char *const categories[LINE_TYPES] = {
        [LINE_RESERVATION] = "Purchase",  [LINE_TIER] = "Credit",      [LINE_DISCOUNT] = "Credit",
        [LINE_SHARE] = "Usage",           [LINE_FEE] = "Purchase",     [LINE_MINIMUM] = "Usage",
        [LINE_ADJUSTMENT] = "Adjustment", [LINE_CORRECTION] = "Usage", [LINE_CREDIT] = "Credit"};
    const char *type = row->x_LineType = LINE_TYPE_NAMES[line->type];
    set_flat(row, categories[line->type], line->amount, arena);
    focus_set_invoice(row, invoice);
    row->ChargeDescription = arena_printf(arena, "%s%s%s%s%s", type, *line->name ? " " : "", line->name,
                                          *line->reason ? ": " : "", line->reason);
    if (line->month && line->month < invoice->month) {
        row->ChargeClass = "Correction";
        row->ChargePeriodStart = month_start(zone, line->month, arena);
        row->ChargePeriodEnd = month_start(zone, line->month + 1, arena);
    }

    bool lump_sum = line->type == LINE_SHARE || line->type == LINE_FEE || line->type == LINE_MINIMUM;
    if (lump_sum || line->type == LINE_RESERVATION) {
        row->SkuId = type;
        row->SkuPriceId = arena_printf(arena, "%s %s", invoice->number, row->ChargeDescription);
    }
    if (lump_sum)
        set_lump_sum(row, line, arena);
    if (line->type == LINE_SHARE)
        set_share(row, invoice, line, pool, arena);
    if (line->type == LINE_RESERVATION) {
        set_pricing(row, number_in(line->price), number_in(line->quantity), arena);
        row->PricingUnit = unit_of(line->unit, arena);
        row->ChargeFrequency = "Recurring";
        row->EffectiveCost = "0";
        focus_set_commitment(row, invoice, line->name, NULL, arena);
        row->ResourceId = row->CommitmentDiscountId;
        row->ResourceName = line->name;
    }
}

void focus_set_unused(FocusRow *row, const Invoice *invoice, const InvoiceLine *line, Totals unused, Arena *arena)
{
    set_pricing(row, number_in(line->price), unused.quantity, arena);
    focus_set_commitment(row, invoice, line->name, "Unused", arena);
    row->ChargeCategory = "Usage";
    row->ChargeFrequency = "Usage-Based";
    row->EffectiveCost = figure(unused.amount, arena);
}

void focus_set_rounding(FocusRow *row, const Invoice *invoice, Decimal amount, Arena *arena)
{
    row->x_LineType = row->ChargeDescription = "Rounding";
    set_flat(row, "Adjustment", amount, arena);
    focus_set_invoice(row, invoice);
}
