/* Rows of the FinOps FOCUS Cost and Usage dataset, from ledger lines and from the lines of invoices. Pure. */
#pragma once

#include "finance/rating/invoice.h"
#include "finance/rating/usage.h"
#include "report/fact.h"

/* Custom columns must come last. */
// clang-format off
#define FOCUS_COLUMNS(WORDS, FIGURE) \
    FIGURE(BilledCost) \
    WORDS(BillingAccountId) \
    WORDS(BillingAccountName) \
    WORDS(BillingCurrency) \
    WORDS(BillingPeriodEnd) \
    WORDS(BillingPeriodStart) \
    WORDS(ChargeCategory) \
    WORDS(ChargeClass) \
    WORDS(ChargeDescription) \
    WORDS(ChargeFrequency) \
    WORDS(ChargePeriodEnd) \
    WORDS(ChargePeriodStart) \
    FIGURE(ConsumedQuantity) \
    WORDS(ConsumedUnit) \
    FIGURE(ContractedCost) \
    FIGURE(ContractedUnitPrice) \
    FIGURE(EffectiveCost) \
    WORDS(HostProviderName) \
    WORDS(InvoiceIssuerName) \
    FIGURE(ListCost) \
    FIGURE(ListUnitPrice) \
    FIGURE(PricingQuantity) \
    WORDS(PricingUnit) \
    WORDS(ProviderName) \
    WORDS(PublisherName) \
    WORDS(ResourceId) \
    WORDS(ResourceName) \
    WORDS(ServiceCategory) \
    WORDS(ServiceName) \
    WORDS(ServiceProviderName) \
    WORDS(ServiceSubcategory) \
    WORDS(SkuId) \
    WORDS(SkuMeter) \
    WORDS(SkuPriceDetails) \
    WORDS(SkuPriceId) \
    WORDS(SubAccountId) \
    WORDS(SubAccountName) \
    WORDS(Tags) \
    WORDS(AllocatedMethodDetails) \
    WORDS(AllocatedMethodId) \
    WORDS(AllocatedResourceId) \
    WORDS(AllocatedResourceName) \
    WORDS(CommitmentDiscountCategory) \
    WORDS(CommitmentDiscountId) \
    WORDS(CommitmentDiscountName) \
    FIGURE(CommitmentDiscountQuantity) \
    WORDS(CommitmentDiscountStatus) \
    WORDS(CommitmentDiscountType) \
    WORDS(CommitmentDiscountUnit) \
    WORDS(InvoiceId) \
    WORDS(PricingCategory) \
    WORDS(x_Cluster) \
    WORDS(x_CostModel) \
    WORDS(x_Phase) \
    FIGURE(x_Revision) \
    WORDS(x_Project) \
    WORDS(x_LineType)
// clang-format on

#define FOCUS_MEMBER(name) const char *name;

/* A NULL or empty cell is a null. */
typedef struct {
    FOCUS_COLUMNS(FOCUS_MEMBER, FOCUS_MEMBER)
} FocusRow;

Headings focus_headings(void);
int focus_row_write(const FocusRow *row, Sheet *sheet, Error *error);

/* Each puts its text in the arena. */

/* What every row of a month has, and every row of an hour. */
FocusRow focus_month_row(const char *issuer, const char *model, const char *currency, const char *zone, YearMonth month,
                         Arena *arena);
FocusRow focus_hour_row(const char *issuer, const Fact *fact, Arena *arena);

/* A ledger line, or a part of one. */
typedef struct {
    Totals totals;
    Decimal consumed; /* the quantity without the minimum duration */
} Portion;

int portion_of_line(const Fact *fact, Portion *portion, Error *error);
/* Moves the share of `rest` into `part`, rounded as a ledger line is. */
int portion_split(Portion *rest, Fraction share, Portion *part, Error *error);

/* Makes the hour's row that of the fact's line. */
void focus_set_line(FocusRow *row, Fact *fact, const Portion *portion, Arena *arena);
void focus_set_invoice(FocusRow *row, const Invoice *invoice);
/* Makes the row one of a reservation: with a `status` its use, and without one its purchase. */
void focus_set_commitment(FocusRow *row, const Invoice *invoice, const char *reservation, const char *status,
                          Arena *arena);

/* Makes a month's row that of an invoice's line, other than Usage and Covered. `pool` is that of a Share. */
void focus_set_invoice_line(FocusRow *row, const Invoice *invoice, const InvoiceLine *line, const char *zone,
                            Decimal pool, Arena *arena);
/* Makes the row of a Reservation line that of the part which was not used. */
void focus_set_unused(FocusRow *row, const Invoice *invoice, const InvoiceLine *line, Totals unused, Arena *arena);
/* Makes a month's row that of what its ledger lines lack of the invoice's rounded ones. */
void focus_set_rounding(FocusRow *row, const Invoice *invoice, Decimal amount, Arena *arena);
