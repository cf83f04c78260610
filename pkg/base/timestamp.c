#include "base/timestamp.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

/* The scanners pass NULL along, so that a chain of them needs one check at its end. */
static const char *scan_number(const char *text, int digits, int largest, int *number)
{
    *number = 0;
    for (int i = 0; text && i < digits; i++, text++) {
        if (!isdigit((unsigned char)*text))
            return NULL;
        *number = *number * 10 + (*text - '0');
    }
    return *number <= largest ? text : NULL;
}

static const char *scan_one_of(const char *text, const char *characters)
{
    return text && *text && strchr(characters, *text) ? text + 1 : NULL;
}

static const char *scan_hours_and_minutes(const char *text, int *seconds)
{
    int hours, minutes;
    text = scan_number(text, 2, 23, &hours);
    text = scan_number(scan_one_of(text, ":"), 2, 59, &minutes);
    *seconds = hours * HOUR + minutes * MINUTE;
    return text;
}

int64_t date_in_utc(Date date)
{
    return timegm(&(struct tm){.tm_year = date.year - 1900, .tm_mon = date.month - 1, .tm_mday = date.day});
}

const char *date_scan(const char *text, Date *date)
{
    Date read;
    text = scan_number(text, 4, 9999, &read.year);
    text = scan_number(scan_one_of(text, "-"), 2, 12, &read.month);
    text = scan_number(scan_one_of(text, "-"), 2, 31, &read.day);
    if (!text || !read.month || !read.day || date_in_utc(read) >= date_in_utc((Date){read.year, read.month + 1, 1}))
        return NULL;
    *date = read;
    return text;
}

int timestamp_parse(const char *text, int64_t *moment, Error *error)
{
    Date date = {0};
    int time_of_day, seconds, offset = 0;
    const char *rest = scan_hours_and_minutes(scan_one_of(date_scan(text, &date), "Tt "), &time_of_day);
    rest = scan_number(scan_one_of(rest, ":"), 2, 59, &seconds);
    if (rest && *rest == '.' && isdigit((unsigned char)rest[1]))
        rest += 1 + strspn(rest + 1, "0123456789");

    int sign = rest && *rest == '-' ? -1 : 1;
    rest = scan_one_of(rest, "Zz") ? rest + 1 : scan_hours_and_minutes(scan_one_of(rest, "+-"), &offset);
    if (!rest || *rest)
        return error_set(error, ERROR_INVALID, "\"%s\" is not a time such as 2026-12-01T00:00:00Z", text_or(text, ""));
    *moment = date_in_utc(date) + time_of_day + seconds - sign * offset;
    return 0;
}

TimeText timestamp_format(int64_t moment)
{
    TimeText result = {0};
    struct tm fields;
    if (gmtime_r(&(time_t){moment}, &fields))
        (void)strftime(result.text, sizeof result.text, "%04Y-%m-%dT%H:%M:%SZ", &fields);
    return result;
}

/* Adds one number with its unit, in milliseconds. */
static const char *scan_duration_part(const char *text, int64_t *total)
{
    static const struct {
        const char *name;
        int64_t milliseconds;
    } units[] = {{"ms", 1},           {"s", 1000},        {"m", 1000L * MINUTE},
                 {"h", 1000L * HOUR}, {"d", 1000L * DAY}, {"w", 7000L * DAY}};

    int64_t number = 0, scale = 0;
    int digits = 0;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !scale); text++) {
        if (*text == '.') {
            scale = 1;
            continue;
        }
        if (++digits > 9)
            return NULL;
        number = number * 10 + (*text - '0');
        scale *= 10;
    }
    scale = scale ? scale : 1;
    for (size_t i = 0; digits && i < COUNT_OF(units); i++) {
        const char *rest = text_after(text, units[i].name);
        if (!rest)
            continue;
        if (number * units[i].milliseconds % scale)
            return NULL;
        *total += number * units[i].milliseconds / scale;
        return *total <= 100 * 365000L * DAY ? rest : NULL;
    }
    return NULL;
}

int duration_parse(const char *text, int64_t *seconds, Error *error)
{
    int64_t total = 0;
    const char *rest = text_equal(text, "0") ? "" : scan_duration_part(text, &total);
    while (rest && *rest)
        rest = scan_duration_part(rest, &total);
    if (!rest)
        return error_set(error, ERROR_INVALID, "\"%s\" is not a duration such as 30s, 5m, 1h30m or 90d", text);
    if (total % 1000)
        return error_set(error, ERROR_INVALID, "\"%s\" is not a whole number of seconds", text);
    *seconds = total / 1000;
    return 0;
}

TimeText duration_format(int64_t seconds)
{
    TimeText result = {"0s"};
    const int64_t parts[] = {seconds / HOUR, seconds / MINUTE % 60, seconds % MINUTE};
    size_t used = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%lld%c", (long long)parts[i],
                                     "hms"[i]);
    return result;
}
