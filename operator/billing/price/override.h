/* Which override gives an account its price. Pure. */
#pragma once

#include "base/zone.h"
#include "ledger/format/charges.h"
#include "ledger/format/terms.h"

/* An account as overrides see it, with its labels and dimensions parsed. */
typedef struct {
    const char *cluster, *project, *namespace;
    Pairs labels, dimensions;
} Payer;

/* It lies in the arena. */
Payer payer_of(const Account *account, const char *cluster, Arena *arena);

/* Tests every part that it states but its days and hours. */
bool override_fits_payer(const Override *override, const Payer *payer);

/* The first override that fits the account in an hour that starts at this time in the terms' zone, or NO_OVERRIDE. */
int terms_match(const Terms *terms, const Account *account, WeekTime time);
bool tariff_needs_labels(const Tariff *tariff);

/* Appends what the override asks for: "modelName in (A100, H100), namespace in (lab), hours 22-06". */
void override_describe(const Override *override, Buffer *out);
