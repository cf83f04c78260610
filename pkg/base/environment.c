#include "base/environment.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/thread.h"

static const char **given;

/* setenv() may move the environment under another thread's getenv(), so TZ is put there once, before main, and its
 * value is rewritten in place. A getenv() of any other name reads no further than the "=". */
static char variable[128] = "TZ=UTC0";
static pthread_mutex_t variable_mutex = PTHREAD_MUTEX_INITIALIZER;

__attribute__((constructor)) static void take_over(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    given = memcpy(xcalloc(count + 1, sizeof *given), environ, count * sizeof *given);
    putenv(variable);
}

const char *const *environment_given(void)
{
    return given;
}

struct tm environment_local_time(const char *zone, int64_t moment)
{
    LOCKED(&variable_mutex);
    if (!text_equal(text_after(variable, "TZ=:"), zone)) {
        (void)snprintf(variable + strlen("TZ="), sizeof variable - strlen("TZ="), ":%s", zone);
        tzset();
    }
    struct tm fields = {0};
    localtime_r(&(time_t){moment}, &fields);
    return fields;
}
