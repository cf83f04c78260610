/* Folds hours into what statuses show: the last day by hour, and the last 13 months. Pure. */
#pragma once

#include "base/zone.h"
#include "billing/hours/retry.h"

enum { LISTED_MONTHS = 13 };

/* One hour, over several methods or clusters. */
typedef struct {
    Totals totals;
    bool exists, has_result;
    Phase phase;
    int64_t resources;
    Buffer message;
} HourSummary;

typedef struct {
    Decimal amount;
    Date first_day;
    int64_t start, incomplete_hours;
    bool exists, has_result;
} MonthSummary;

/* Both lists are newest first. */
typedef struct {
    HourSummary hours[LISTED_HOURS];
    MonthSummary months[LISTED_MONTHS];
    const char *currency; /* amounts in any other are left out; NULL to sum quantities instead */
    int64_t now;
    int64_t first_unmeasured, end; /* the oldest Pending or Failed hour, and the end of the newest hour; or 0 */
    int64_t unmeasured;            /* how many ended hours are Pending or Failed, in any method */
    int64_t last_incomplete, last_unmeasured;
    int64_t omitted_from;   /* every ended hour from this one on has been counted as incomplete */
    int64_t older_failures; /* Failed, and too old to be listed */
    Buffer older_failure;   /* the message of the oldest of those */
    bool overflowed;        /* a sum has left the range of a Decimal */
} Summary;

Summary *summary_new(const char *currency, const char *time_zone, int64_t now);
void summary_free(Summary *summary);
/* Before any hour is added: every hour from `since` on lacks a method that cannot be billed. */
void summary_omit(Summary *summary, int64_t since);
/* Hours must come in order of time. `source` names the hour in messages, and may be "". */
void summary_add(Summary *summary, const Hour *hour, const char *source);
/* In place of adding them again: takes over what `past` has made of the hours before `cut`, which is the start of a
 * month and of no listed hour. Both have the same months and omissions. */
void summary_resume(Summary *summary, const Summary *past, int64_t cut);
/* Every hour before this has been measured; 0 if there are no hours. */
int64_t summary_billed_through(const Summary *summary);
/* The start of the hour at this place in the list. */
int64_t summary_hour_start(const Summary *summary, size_t index);
