/* A Contract, decoded. No string is NULL; absent is "". */
#pragma once

#include "api/costmodel.h"

/* The ledger lines that a clause is about. */
typedef struct {
    const char *item, *method;
    LabelMatches labels;
} UsageMatch;

typedef struct {
    const char *name;
    UsageMatch match;
    Decimal quantity; /* in each hour */
    Decimal price;
    int64_t from, to; /* or UNDATED */
} Reservation;

typedef struct {
    Decimal up_to; /* 0 if the band has no end */
    Decimal percent_off;
} Band;

typedef struct {
    const char *name;
    UsageMatch match;
    ARRAY(Band) bands;
} Tier;

typedef struct {
    const char *name;
    Decimal percent;
    Strings items; /* empty means all */
} Discount;

typedef struct {
    const char *name;
    Decimal figure;
    bool is_percent; /* else an amount */
} Fee;

typedef struct {
    const char *name, *reason;
    Decimal amount;
    YearMonth month;
} Adjustment;

typedef struct {
    const char *name;
    Decimal amount;
    MonthRange months;
} Credit;

typedef struct {
    const char *name, *model;
    int64_t created;
    Problem problem; /* if there is one, nothing below may be used */

    const char *spec; /* as JSON */
    Strings payers;   /* empty means every payer that no other Contract names */
    MonthRange months;
    ARRAY(Reservation) reservations;
    ARRAY(Tier) tiers;
    ARRAY(Discount) discounts;
    ARRAY(Fee) fees;
    Decimal minimum;
    bool has_minimum;
    ARRAY(Adjustment) adjustments;
    ARRAY(Credit) credits;
} Contract;

typedef ARRAY(const Contract *) Contracts;

/* Never fails: what is wrong is in `problem`. Dates begin in the `zone` of its model. It lies in the arena. */
Contract *contract_decode(const cJSON *object, const char *zone, Arena *arena);
