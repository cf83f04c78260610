/* The process's metrics, in Prometheus's text format. Safe in any thread.
 *
 *     static Metric REQUESTS = {"requests_total", METRIC_COUNTER, "Requests that were answered.", .labels = {"code"}};
 *     metric_add(&REQUESTS, LABELS("200"), 1);
 *
 * A metric is printed from its first use on. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"

typedef enum {
    METRIC_COUNTER,
    METRIC_GAUGE,
    METRIC_AGE,     /* a gauge that is set to a moment, and shows the seconds since */
    METRIC_SECONDS, /* a histogram of durations; metric_add() observes one */
} MetricType;

typedef struct Metric {
    const char *name;
    MetricType type;
    const char *help;
    const char *labels[2];

    /* Private. */
    Map series;
    struct Metric *next;
    bool registered;
} Metric;

/* A value for each of the metric's labels. NULL will do for a metric that has none. */
#define LABELS(...) ((const char *const[2]){__VA_ARGS__})

void metric_add(Metric *metric, const char *const values[2], double amount);
void metric_set(Metric *metric, const char *const values[2], double value);
/* Removes the series that were not set since the last sweep: those of things that are gone. */
void metric_sweep(Metric *metric);

/* Appends every metric, with `prefix` before its name. */
void metrics_print(const char *prefix, int64_t now, Buffer *out);

/* For metrics that are kept elsewhere. The second adds name="value" to what goes between a sample's braces. */
void metric_print_heading(const char *name, const char *help, const char *type, Buffer *out);
void metric_spell_label(const char *name, const char *value, Buffer *labels);
