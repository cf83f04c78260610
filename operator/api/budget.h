/* A Budget, decoded. No string is NULL; absent is "". */
#pragma once

#include "api/costmodel.h"

enum { THRESHOLD_LIMIT = 16 };

typedef struct {
    const char *name, *namespace, *model;
    Problem problem; /* if there is one, nothing below may be used */

    LabelMatches where; /* by the titles of report columns, which are not checked here */
    Decimal amount;
    int months;            /* of each period: 1, 3 or 12; or 0 for a grant */
    int64_t from, to;      /* of a grant */
    ARRAY(int) thresholds; /* percentages, rising */
    Strings block;         /* keys of a ResourceQuota */
} Budget;

/* Never fails: what is wrong is in `problem`. Dates begin in the `zone` of its model. It lies in the arena. */
Budget *budget_decode(const cJSON *object, const char *zone, Arena *arena);
