/* Which hour is measured next. Pure: it is told what is due and what the time is.
 *
 * Each method on each cluster has a lane, in which one hour is measured at a time, so a method that hangs holds up only
 * itself. Within a lane the newest hours go first; then the backlog, oldest first so that it outruns Prometheus's
 * retention, takes turns with the retries. */
#pragma once

#include "base/map.h"
#include "billing/meter/survey.h"
#include "ledger/hours.h"

typedef enum { QUEUE_RECENT, QUEUE_BACKLOG, QUEUE_RETRIES, QUEUE_COUNT } QueueKind;

typedef struct {
    int64_t start, order;
} Due;

typedef struct {
    char *cluster, *key;
    ARRAY(Due) queues[QUEUE_COUNT]; /* once sorted, the next is the last */
    bool retry_next;
    void *job;       /* the caller's, while the lane is busy */
    int64_t started; /* monotonic milliseconds, of its latest job */
} Lane;

/* The zero value is empty. */
typedef struct {
    Map lanes;
} Schedule;

enum {
    SCHEDULE_PARALLEL = 2,   /* jobs at once for one cluster, */
    SCHEDULE_SLOW_MS = 2000, /* not counting those that have run longer than this, */
    SCHEDULE_MOST = 8,       /* up to this many in all */
    SCHEDULE_LONGEST_RUN = 366 * 24,
};

/* Filling the schedule is: clear, add each due hour, sort. Busy lanes stay busy; idle ones with nothing due go. */
void schedule_clear(Schedule *schedule);
void schedule_add(Schedule *schedule, const Hour *hour, int64_t now);
void schedule_sort(Schedule *schedule);

/* Takes the next hour that may start, and returns its lane, whose `job` the caller then sets; or NULL. */
Lane *schedule_take(Schedule *schedule, int64_t monotonic, HourId *id);
/* The hour that was taken, with the waiting ones of its lane that follow it without a break, or else that precede it.
 */
HourRun schedule_run(const Lane *lane, int64_t start);
/* How many hours wait in these queues. */
size_t schedule_waiting(const Schedule *schedule, QueueKind kind);
/* Nothing waits and no lane is busy. */
bool schedule_idle(const Schedule *schedule);
void schedule_done(Schedule *schedule);
