#include "billing/status/gauges.h"

#include "base/metrics.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/format/usage.h"

/* Not "hours", which Prometheus reads as a unit. */
static Metric HOURS = {"periods", METRIC_GAUGE, "The last 24 hours of a CostModel, by phase.",
                       .labels = {"model", "phase"}};
static Metric LAG = {"billing_lag_seconds", METRIC_AGE, "Time since a CostModel's billedThrough.", .labels = {"model"}};
static Metric CONDITIONS = {"model_condition", METRIC_GAUGE, "1 if a CostModel's condition is True.",
                            .labels = {"model", "condition"}};

void gauges_set(const char *model, const cJSON *status)
{
    int counts[PHASE_FAILED + 1] = {0};
    JSON_FOREACH (hour, json_member(status, "hours"))
        counts[phase_named(json_string(hour, "phase"))]++;
    for (Phase phase = PHASE_PENDING; phase <= PHASE_FAILED; phase++)
        metric_set(&HOURS, LABELS(model, phase_name(phase)), counts[phase]);

    JSON_FOREACH (condition, json_member(status, "conditions"))
        metric_set(&CONDITIONS, LABELS(model, json_string(condition, "type")),
                   text_equal(json_string(condition, "status"), "True"));

    int64_t through;
    Error absent;
    if (timestamp_parse(json_string(status, "billedThrough"), &through, &absent) == 0)
        metric_set(&LAG, LABELS(model), (double)through);
}

void gauges_sweep(void)
{
    metric_sweep(&HOURS);
    metric_sweep(&LAG);
    metric_sweep(&CONDITIONS);
}
