/* What one method used on one cluster in one hour, before any divisor, minimum or price. */
#pragma once

#include "api/billingitem.h"
#include "base/decimal.h"
#include "billing/meter/coverage.h"

#define UNATTRIBUTED "__unattributed__"

/* Who pays, and the labels that decide the price. Resources that share these share a subtotal. */
typedef struct {
    const char *project, *namespace;
    const char *labels; /* a JSON object with its members in order, so equal labels are equal text */
} Account;

typedef struct {
    Decimal sum; /* of its points */
    Account account;
    const char *name;
    int64_t points;
} Resource;

typedef struct {
    Arena arena;
    MeterType type;
    int64_t step;
    ARRAY(Resource) resources;
    Coverage coverage;
    const char *note; /* what else a reader should know, or "" */

    size_t unlabelled_steps; /* with usage, but nothing from the labels query; not stored */
} Usage;

int account_compare(const Account *left, const Account *right);
/* By account, then name. */
void usage_sort(Usage *usage);
void usage_done(Usage *usage);
