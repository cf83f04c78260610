/* Calendar months as numbers that count on, so that the next is one more. */
#pragma once

#include <stdbool.h>

#include "base/timestamp.h"

typedef int YearMonth;

/* Before any other. */
enum { NO_MONTH = 0 };

/* `to` is not part of it. Either end may be NO_MONTH, and is then open. */
typedef struct {
    YearMonth from, to;
} MonthRange;

/* 2026-12, or NO_MONTH for any other text. */
YearMonth month_parse(const char *text);
TimeText month_format(YearMonth month);
YearMonth month_of(Date date);
Date month_first_day(YearMonth month);
YearMonth month_at(const char *zone, int64_t moment);
/* The first whole UTC hour that starts in the month. */
int64_t month_first_hour(const char *zone, YearMonth month);
bool month_within(YearMonth month, MonthRange range);
