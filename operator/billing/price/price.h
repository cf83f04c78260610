/* Prices usage. Pure and exact. */
#pragma once

#include "base/crypto.h"
#include "billing/price/terms.h"
#include "ledger/format/usage.h"

enum { NO_OVERRIDE = -1 };

typedef struct {
    Decimal quantity, amount;
} Totals;

/* The resources of one account, which all have one price. */
typedef struct {
    Totals totals;
    Decimal price;
    Account account;
    int override; /* its place in the tariff, or NO_OVERRIDE */
    int64_t resources;
} Subtotal;

/* The charges for a Usage, which they refer to. The zero value is empty. */
typedef struct {
    Totals totals;
    ARRAY(Subtotal) subtotals; /* each takes the next `resources` of the lines */
    ARRAY(Totals) lines;       /* one for each resource of the usage, in its order */
    Digest digest;             /* differs whenever the result does */
} Charges;

/* The usage must be sorted. */
int price_usage(const Terms *terms, const Usage *usage, Charges *charges, Error *error);
void charges_done(Charges *charges);

int totals_add(Totals *sum, const Totals *more, Error *error);
bool totals_equal(const Totals *left, const Totals *right);

/* The first override whose every stated part matches, or NO_OVERRIDE. */
int tariff_match(const Tariff *tariff, const Account *account);
bool tariff_needs_labels(const Tariff *tariff);
/* Appends what the override asks for: "modelName in (A100, H100), namespace in (lab)". */
void override_describe(const Override *override, Buffer *out);
