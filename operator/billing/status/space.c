#include "billing/status/space.h"

#include <math.h>

#include "base/metrics.h"
#include "base/timestamp.h"
#include "ledger/hours.h"

/* Over less, one catch-up or an empty ledger's own tables would pass for the pace. */
enum { SHORTEST_SPAN = 6 * HOUR };

static Metric USED = {"ledger_used_bytes", METRIC_GAUGE, .help = "What the SQLite ledger holds."};
static Metric ROOM = {"ledger_free_bytes", METRIC_GAUGE,
                      .help = "What more would fit, in its free pages and its volume."};
static Metric LASTS = {"ledger_until_full_seconds", METRIC_GAUGE,
                       .help = "The time until that is used up, at the present pace."};

static double pace(int64_t bytes, int64_t seconds)
{
    return seconds >= SHORTEST_SPAN ? (double)bytes / (double)seconds : 0;
}

double space_days_left(SpaceLog *log, LedgerSpace space, int64_t first_hour, int64_t now)
{
    const int64_t hour = hour_of(now);
    size_t oldest = (size_t)(hour / HOUR % SPACE_SAMPLES);
    log->samples[oldest].hour = hour;
    log->samples[oldest].used = space.used;
    for (size_t i = 0; i < SPACE_SAMPLES; i++)
        if (log->samples[i].hour > hour - DAY && log->samples[i].hour < log->samples[oldest].hour)
            oldest = i;
    const double lately = pace(space.used - log->samples[oldest].used, hour - log->samples[oldest].hour);
    const double always = first_hour ? pace(space.used, hour - first_hour) : 0;
    const double faster = lately > always ? lately : always;
    return faster > 0 ? (double)space.room / faster / DAY : INFINITY;
}

void space_gauges_set(SpaceLog *log, Ledger *ledger, int64_t now)
{
    LedgerSpace space;
    if (!ledger_space(ledger, &space))
        return;
    ledger_begin(ledger, LEDGER_READ);
    const int64_t first_hour = ledger_first_result(ledger, NULL, 0);
    if (ledger_end(ledger, &(Error){0}) < 0)
        return;
    metric_set(&USED, NULL, (double)space.used);
    metric_set(&ROOM, NULL, (double)space.room);
    metric_set(&LASTS, NULL, space_days_left(log, space, first_hour, now) * DAY);
}
