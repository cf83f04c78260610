/* The one place that writes the environment. glibc converts times only for the zone in TZ, so this process has a TZ of
 * its own, whatever it was given. Nothing else may read TZ or `environ`, or use local time. Safe in any thread. */
#pragma once

#include <stdint.h>
#include <time.h>

/* The variables that the process was started with, up to a NULL. They never change, and are what a child inherits. */
const char *const *environment_given(void);
/* The moment on the clocks of an IANA zone. */
struct tm environment_local_time(const char *zone, int64_t moment);
