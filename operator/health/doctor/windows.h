/* Does a method look back far enough for how often its metrics are scraped? Prometheus's configuration is not to be had
 * from every store, so an interval is read from the samples. */
#pragma once

#include "health/probes/metrics.h"

/* One selector of a query, on the series of one metric and job. Times are in seconds. */
typedef struct {
    const char *metric, *job;
    int64_t interval; /* between samples */
    int64_t range;    /* 0 for a selector that has none, and so the lookback */
    bool rate;        /* the range must hold two samples */
    bool usage;       /* of the usage query, and not of coverage or gaps */
    bool recorded;    /* the metric is a record */
    bool lenient;     /* the store was seen to look back further than is usual */
} Window;

typedef ARRAY(Window) Windows;
typedef ARRAY(int64_t) Moments;

/* `records` are those of all items. Leaves out what has too few samples to tell. Returns why it failed, or NULL. */
const char *windows_gather(const Reading *reading, const Pairs *records, Windows *windows);

/* Pure. The usual distance between the last few of these rising times, or 0 if they are too few. */
int64_t interval_of(const Moments *samples);
/* Pure. Does one lost scrape at this interval leave a hole in a selector that has no range? */
bool interval_outlasts_lookback(int64_t interval);
/* Pure. `parameters` and `bridge` are the item's. */
Finding windows_judge(const Windows *windows, const Pairs *parameters, int64_t bridge, bool priced, Arena *arena);
