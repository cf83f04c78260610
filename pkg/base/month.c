#include "base/month.h"

#include <stdio.h>

#include "base/zone.h"

Date month_first_day(YearMonth month)
{
    return (Date){month / 12, month % 12 + 1, 1};
}

YearMonth month_of(Date date)
{
    return date.year * 12 + date.month - 1;
}

YearMonth month_parse(const char *text)
{
    TimeText day;
    Date date;
    (void)snprintf(day.text, sizeof day.text, "%.20s-01", text);
    const char *rest = date_scan(day.text, &date);
    return rest && !*rest ? month_of(date) : NO_MONTH;
}

TimeText month_format(YearMonth month)
{
    return date_format_month(month_first_day(month));
}

YearMonth month_at(const char *zone, int64_t moment)
{
    return month_of(zone_date(zone, moment));
}

int64_t month_first_hour(const char *zone, YearMonth month)
{
    return hour_from(zone_day_start(zone, month_first_day(month)));
}

bool month_within(YearMonth month, MonthRange range)
{
    return month >= range.from && (range.to == NO_MONTH || month < range.to);
}
