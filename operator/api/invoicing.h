/* A CostModel's spec.invoicing, decoded. */
#pragma once

#include "api/problem.h"
#include "base/decimal.h"
#include "base/month.h"
#include "json/json.h"

typedef enum { SPLIT_USAGE, SPLIT_EVEN, SPLIT_WEIGHTS } Split;

typedef struct {
    const char *payer;
    Decimal weight;
} Weight;

/* Cost that leaves its own payer, and is split among the others. */
typedef struct {
    const char *name;
    Strings namespaces;
    Strings items; /* empty means all */
    Split split;
    ARRAY(Weight) weights;
} Share;

typedef enum { BY_PROJECT, BY_NAMESPACE, BY_DIMENSION } PayerKind;

enum { NO_DELAY = -1 };

typedef struct {
    bool enabled;
    Problem problem; /* stops invoicing only */
    PayerKind by;
    const char *dimension;
    ARRAY(Share) shares;
    const char *rules; /* `by` and `shares` as JSON: all of this that decides an amount */
    YearMonth from, close_through;
    int64_t close_after; /* seconds, or NO_DELAY */
    const char *cluster;
} Invoicing;

/* From what `rules` holds. */
int invoicing_decode(const cJSON *rules, Arena *arena, Invoicing *invoicing, Error *error);
/* The report column that names its payers. */
const char *invoicing_column(const Invoicing *invoicing, Arena *arena);
