#include "base/zone.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/buffer.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"

enum { ZONE_FILE_LIMIT = 1024 * 1024 };

static bool is_utc(const char *zone)
{
    return text_empty(zone) || text_equal(zone, "UTC");
}

int zone_check(const char *zone, Error *error)
{
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-";
    if (is_utc(zone))
        return 0;
    AUTO(buffer_done) Buffer path = {0};
    AUTO(buffer_done) Buffer contents = {0};
    buffer_printf(&path, "%s/%s", text_or(getenv("TZDIR"), "/usr/share/zoneinfo"), zone);
    /* Lower-case entries (localtime, right/, posix/) are files of tzdata, but not zones. */
    bool well_formed = strlen(zone) <= 64 && !zone[strspn(zone, allowed)] && *zone >= 'A' && *zone <= 'Z';
    if (!well_formed || file_read(path.data, ZONE_FILE_LIMIT, &contents, error) < 0 ||
        !text_after(contents.data, "TZif"))
        return error_set(error, ERROR_INVALID, "\"%s\" is not a known time zone, such as Asia/Shanghai or UTC", zone);
    return 0;
}

static struct tm fields_at(const char *zone, int64_t moment)
{
    struct tm fields = {0};
    if (is_utc(zone))
        gmtime_r(&(time_t){moment}, &fields);
    else
        fields = environment_local_time(zone, moment);
    return fields;
}

Date zone_date(const char *zone, int64_t moment)
{
    struct tm fields = fields_at(zone, moment);
    return (Date){fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday};
}

WeekTime zone_week_time(const char *zone, int64_t moment)
{
    struct tm fields = fields_at(zone, moment);
    return (WeekTime){(fields.tm_wday + 6) % 7, fields.tm_hour};
}

/* A search, where mktime() would have to guess: in some zones midnight is skipped or comes twice. */
int64_t zone_day_start(const char *zone, Date date)
{
    int64_t wanted = date_in_utc(date), before = wanted - DAY, after = wanted + DAY;
    if (is_utc(zone))
        return wanted;
    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;
        if (date_in_utc(zone_date(zone, middle)) < wanted)
            before = middle;
        else
            after = middle;
    }
    return after;
}

int zone_parse(const char *zone, const char *text, int64_t *moment, Error *error)
{
    Date date;
    const char *rest = date_scan(text, &date);
    if (rest && !*rest)
        *moment = zone_day_start(zone, date);
    else if (timestamp_parse(text, moment, error) < 0)
        return error_set(error, ERROR_INVALID, "\"%s\" is not a date or time such as 2026-12-01 or %s", text,
                         "2026-12-01T00:00:00Z");
    return 0;
}

TimeText date_format(Date date)
{
    TimeText result;
    (void)snprintf(result.text, sizeof result.text, "%04d-%02d-%02d", date.year, date.month, date.day);
    return result;
}

TimeText date_format_month(Date date)
{
    TimeText result;
    (void)snprintf(result.text, sizeof result.text, "%04d-%02d", date.year, date.month);
    return result;
}
