/* The only place that reads a clock. Pure code takes the time as a parameter. */
#pragma once

#include <stdint.h>

/* Seconds since the epoch. */
int64_t clock_now(void);
/* Microseconds since the epoch. */
int64_t clock_now_microseconds(void);
/* Milliseconds since some fixed moment, for deadlines.
 * It never goes back, and counts the time that the machine slept. */
int64_t clock_monotonic(void);
