/* All that turns one month's usage into lines 1 to 7 of its invoices. The ledger keeps it with the month, so that a
 * closed month can be worked out again on the terms that it had. Pure. */
#pragma once

#include "api/contract.h"
#include "base/map.h"

typedef struct {
    const char *currency, *time_zone;
    const Invoicing *invoicing;
    const Contracts *contracts; /* valid ones, of any months */
    const Pairs *names; /* of each method's key, as "ITEM/METHOD"; an hour may have been billed under former ones */
} DealParts;

/* The stored form, with the Contracts that are in force in the month. Equal parts give equal text. */
const char *deal_encode(const DealParts *parts, YearMonth month, Arena *arena);

typedef struct {
    Arena arena;
    const char *text;
    YearMonth month;
    int64_t start, end; /* its first hour, and that of the next month */
    const char *currency, *time_zone;
    int places; /* of the currency */
    Invoicing invoicing;
    Contracts contracts;
    Pairs names;
    Map named;               /* the Contract of each payer that one names */
    const Contract *general; /* the one without payers, or NULL */
} Deal;

/* Call deal_done() whether or not it succeeds. */
int deal_decode(const char *text, YearMonth month, Deal *deal, Error *error);
/* The payer's Contract, or NULL. */
const Contract *deal_contract(const Deal *deal, const char *payer);
/* Gives a method the names that the deal knows it by, if it does. They lie in the arena. */
void deal_name_method(const Deal *deal, const char *key, const char **item, const char **method, Arena *arena);
/* How many of the month's hours it holds for. */
int64_t deal_reserved_hours(const Deal *deal, const Reservation *reservation);
void deal_done(Deal *deal);

/* Neither __unattributed__ nor __idle__, which a Contract without payers passes over. */
bool payer_is_somebody(const char *payer);
