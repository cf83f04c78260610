/* Do the queries behind idle cost and efficiency answer, and do their series meet those of the usage? */
#pragma once

#include "health/probes/metrics.h"

/* The series of meter.capacity or meter.used, and those of the usage, each by the key on which they meet. */
typedef struct {
    const char *failure; /* of a query, or NULL */
    const char *silence; /* why there is no `extra`, or NULL */
    Map extra, usage;    /* a series that lacks the label has the key "" */
} Meeting;

/* For a reading that is not Missing and has that query. The message lies in its probe's arena. */
Finding capacity_check(const Reading *reading);
Finding used_check(const Reading *reading);

/* Pure. `by` is that of meter.capacity. */
Finding capacity_judge(const Meeting *meeting, const char *by, Arena *arena);
Finding used_judge(const Meeting *meeting, Arena *arena);
void meeting_done(Meeting *meeting);
