#include <math.h>
#include <time.h>

#include "base/fuzzing.h"
#include "base/month.h"
#include "base/zone.h"

static void check_time(const char *text)
{
    int64_t moment, again;
    Error error;
    if (!succeeded(timestamp_parse(text, &moment, &error), &error))
        return;
    struct tm fields = {0};
    const char *time = strptime(text, "%Y-%m-%d", &fields), *zone = time ? strptime(time + 1, "%T", &fields) : NULL;
    REQUIRE(zone);
    zone += strspn(zone, ".0123456789");
    REQUIRE(*zone == 'z' || strptime(zone, "%z", &fields));
    long offset = fields.tm_gmtoff;
    REQUIRE(moment == timegm(&fields) - offset);

    /* An offset can carry a time out of the years that have four digits. */
    int year = zone_date(NULL, moment).year;
    if (year >= 0 && year <= 9999)
        REQUIRE(timestamp_parse(timestamp_format(moment).text, &again, &error) == 0 && again == moment);
}

static void check_date(const char *text)
{
    Date date;
    const char *rest = date_scan(text, &date);
    if (!rest)
        return;
    REQUIRE(text_after(text, date_format(zone_date(NULL, date_in_utc(date))).text) == rest);
    int64_t moment;
    REQUIRE(*rest || (zone_parse(NULL, text, &moment, &(Error){0}) == 0 && moment == date_in_utc(date)));
}

static double rough_seconds(char *text)
{
    static const char names[] = "smhdw";
    static const double lengths[] = {1, MINUTE, HOUR, DAY, 7 * DAY};
    double total = 0;
    for (double number = strtod(text, &text); *text; number = strtod(text, &text)) {
        REQUIRE(strchr(names, *text));
        bool milliseconds = text_after(text, "ms");
        total += number * (milliseconds ? 0.001 : lengths[strchr(names, *text) - names]);
        text += 1 + milliseconds;
    }
    return total;
}

static void check_duration(char *text)
{
    int64_t seconds, again;
    Error error;
    if (!succeeded(duration_parse(text, &seconds, &error), &error))
        return;
    REQUIRE(fabs(rough_seconds(text) - (double)seconds) < 0.0005);
    REQUIRE(duration_parse(duration_format(seconds).text, &again, &error) == 0 && again == seconds);
}

static void fuzz(char *text, size_t length)
{
    (void)length;
    check_time(text);
    check_date(text);
    REQUIRE(!month_parse(text) || text_equal(month_format(month_parse(text)).text, text));
    check_duration(text);
}
