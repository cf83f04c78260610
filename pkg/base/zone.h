/* Days and months in IANA time zones, from the system's tzdata. A NULL or empty zone is UTC. Safe in any thread. */
#pragma once

#include "base/timestamp.h"

/* Fails unless the zone exists. The other functions take an unknown zone for UTC, as libc does, so check first. */
int zone_check(const char *zone, Error *error);
/* The date at the moment. */
Date zone_date(const char *zone, int64_t moment);
typedef struct {
    int weekday; /* Monday is 0 */
    int hour;
} WeekTime;

WeekTime zone_week_time(const char *zone, int64_t moment);
/* The first moment of the date. A month or day out of range carries over, so {2026, 13, 1} is 2027-01-01. */
int64_t zone_day_start(const char *zone, Date date);
/* A bare date, which begins in the zone, or RFC 3339. */
int zone_parse(const char *zone, const char *text, int64_t *moment, Error *error);

/* 2026-12-03, and 2026-12. */
TimeText date_format(Date date);
TimeText date_format_month(Date date);
