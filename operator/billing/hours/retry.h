/* When an hour is tried, and tried again. Pure. */
#pragma once

#include "ledger/hours.h"
#include "runtime/settings.h"

/* Statuses list this many hours, and those are retried without backoff. */
enum { LISTED_HOURS = 24 };

/* The start of the oldest hour that a status lists. */
int64_t listed_from(int64_t now);

/* For an hour that is not final. */
int64_t retry_due_at(const Hour *hour, const Timing *timing);

/* Counts a try that has just ended and sets next_try, which is NEVER for a Billed hour and once the time is up: the
 * late-data window after an answer, or the longer give-up time after a failure. */
void retry_count(Hour *hour, bool failed, const Timing *timing, int64_t now);
