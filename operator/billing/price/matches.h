/* Which of a tariff's overrides find any of the accounts that they are shown, and what those accounts have instead. */
#pragma once

#include "base/map.h"
#include "billing/price/price.h"

typedef struct {
    const Tariff *tariff;
    Map accounts; /* each distinct one, as a Payer */
    Arena arena;
    ARRAY(bool) matched;
} Matches;

/* Start with {.tariff = tariff}. Days and hours are taken to come round, and dimensions that are NULL to be unknown. */
void matches_add(Matches *matches, const char *cluster, const Account *account);
/* Whether every override has matched an account. */
bool matches_has_all(const Matches *matches);
/* Appends why the override matched none, with the values that were seen; returns false if it did match. */
bool matches_explain_miss(const Matches *matches, size_t override, Buffer *message);
void matches_done(Matches *matches);
