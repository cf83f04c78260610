#include "billing/hours/retry.h"

#include "base/timestamp.h"

enum { LONGEST_BACKOFF = 6 * HOUR };

int64_t listed_from(int64_t now)
{
    return hour_of(now) - LISTED_HOURS * HOUR;
}

int64_t retry_due_at(const Hour *hour, const Timing *timing)
{
    int64_t settled = hour->id.start + HOUR + timing->settle_delay;
    return hour->next_try > settled ? hour->next_try : settled;
}

void retry_count(Hour *hour, bool failed, const Timing *timing, int64_t now)
{
    hour->first_try = hour->first_try ? hour->first_try : now;
    /* The count starts over while the hour is listed, so that its backoff begins when it leaves the list. */
    hour->tries = hour->id.start >= listed_from(now) ? 1 : hour->tries + 1;

    int64_t deadline = hour->first_try + (failed ? timing->give_up_after : timing->late_data_window);
    if (now >= deadline || (!failed && hour->phase == PHASE_BILLED)) {
        hour->next_try = NEVER;
        return;
    }
    int64_t delay = timing->retry_interval;
    for (int64_t i = 1; i < hour->tries && delay < LONGEST_BACKOFF; i++)
        delay = delay * 2 < LONGEST_BACKOFF ? delay * 2 : LONGEST_BACKOFF;
    hour->next_try = now + delay < deadline ? now + delay : deadline;
}
