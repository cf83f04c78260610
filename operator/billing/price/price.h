/* Prices usage. Pure and exact. */
#pragma once

#include "billing/price/terms.h"
#include "ledger/format/charges.h"

/* The usage must be sorted. */
int price_usage(const Terms *terms, const Usage *usage, Charges *charges, Error *error);

/* The first override whose every stated part matches, or NO_OVERRIDE. */
int tariff_match(const Tariff *tariff, const Account *account);
bool tariff_needs_labels(const Tariff *tariff);
/* Appends what the override asks for: "modelName in (A100, H100), namespace in (lab)". */
void override_describe(const Override *override, Buffer *out);
