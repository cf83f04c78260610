/* A Budget, decoded. No string is NULL; absent is "". */
#pragma once

#include "api/costmodel.h"

enum { THRESHOLD_LIMIT = 16 };
/* A forecast goes by so many measured hours, and looks this far before its period for them. */
enum { FORECAST_HOURS = 168, FORECAST_REACH = 2 * FORECAST_HOURS * HOUR };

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
/* The first month of the calendar period that has this one. */
YearMonth budget_first_month(const Budget *budget, YearMonth month);
/* Does it select by what only single lines have? It may have a problem. */
bool budget_counts_lines(const Budget *budget);
