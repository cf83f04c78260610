/* Moments and durations as text. Both are whole seconds in an int64_t; a moment counts from the epoch. */
#pragma once

#include "base/error.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };

/* Text by value, so that it can be used inside a call: printf("%s", timestamp_format(now).text). */
typedef struct {
    char text[40];
} TimeText;

typedef struct {
    int year, month, day; /* as people write them: January is 1 */
} Date;

/* RFC 3339 with any offset. A fraction of a second is dropped. */
int timestamp_parse(const char *text, int64_t *moment, Error *error);
/* 2026-12-03T14:00:00Z */
TimeText timestamp_format(int64_t moment);
/* Reads 2026-12-03 from the start of `text` and returns what follows, or NULL if there is no such date. */
const char *date_scan(const char *text, Date *date);
/* When the date begins in UTC. A month or day out of range carries over. */
int64_t date_in_utc(Date date);

/* Go's and Prometheus's forms: 90s, 1.5h, 1h30m, 2d, 1w, 0. It must come to whole seconds. */
int duration_parse(const char *text, int64_t *seconds, Error *error);
/* The shortest form in h, m and s: 1h30m. */
TimeText duration_format(int64_t seconds);

/* The start of the UTC hour that holds the moment. */
static inline int64_t hour_of(int64_t moment)
{
    return moment - (moment % HOUR + HOUR) % HOUR;
}

/* The first whole UTC hour that is not before the moment. */
static inline int64_t hour_from(int64_t moment)
{
    return hour_of(moment + HOUR - 1);
}
