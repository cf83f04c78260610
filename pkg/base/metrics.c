#include "base/metrics.h"

#include <inttypes.h>

#include "base/thread.h"

static const char *const BOUNDS[] = {"0.005", "0.025", "0.1", "0.5", "2.5", "10", "30", "120", "+Inf"};

typedef struct {
    double value; /* of a histogram, its sum */
    uint64_t buckets[COUNT_OF(BOUNDS)];
    bool fresh;
} Series;

static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static Metric *first_metric, **last_link = &first_metric;

void metric_spell_label(const char *name, const char *value, Buffer *labels)
{
    buffer_separate(labels, ",");
    buffer_printf(labels, "%s=\"", name);
    for (const char *at = value; *at; at++) {
        buffer_add(labels, *at == '\n' || *at == '"' || *at == '\\' ? "\\" : "");
        buffer_add_char(labels, (char)(*at == '\n' ? 'n' : *at));
    }
    buffer_add_char(labels, '"');
}

static Series *series_of(Metric *metric, const char *const values[2])
{
    if (!metric->registered) {
        metric->registered = true;
        *last_link = metric;
        last_link = &metric->next;
    }
    AUTO(buffer_done) Buffer labels = {0};
    for (size_t i = 0; i < COUNT_OF(metric->labels) && metric->labels[i]; i++)
        metric_spell_label(metric->labels[i], values[i], &labels);
    Series *series = map_value(&metric->series, buffer_text(&labels), sizeof *series);
    series->fresh = true;
    return series;
}

void metric_add(Metric *metric, const char *const values[2], double amount)
{
    LOCKED(&registry_mutex);
    Series *series = series_of(metric, values);
    series->value += amount;
    for (size_t i = 0; metric->type == METRIC_SECONDS && i < COUNT_OF(BOUNDS); i++)
        series->buckets[i] += amount <= strtod(BOUNDS[i], NULL);
}

void metric_set(Metric *metric, const char *const values[2], double value)
{
    LOCKED(&registry_mutex);
    series_of(metric, values)->value = value;
}

void metric_sweep(Metric *metric)
{
    LOCKED(&registry_mutex);
    for (MapEntry *entry = map_first(&metric->series), *next; entry; entry = next) {
        Series *series = entry->value;
        next = map_next(entry);
        if (series->fresh)
            series->fresh = false;
        else
            free(map_remove(&metric->series, entry->key));
    }
}

void metric_print_heading(const char *name, const char *help, const char *type, Buffer *out)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_sample(const char *name, const char *suffix, const char *labels, double value, Buffer *out)
{
    buffer_printf(out, *labels ? "%s%s{%s} %.15g\n" : "%s%s%s %.15g\n", name, suffix, labels, value);
}

static void print_histogram(const char *name, const char *labels, const Series *series, Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(BOUNDS); i++)
        buffer_printf(out, "%s_bucket{%s%sle=\"%s\"} %" PRIu64 "\n", name, labels, *labels ? "," : "", BOUNDS[i],
                      series->buckets[i]);
    print_sample(name, "_sum", labels, series->value, out);
    uint64_t count = series->buckets[COUNT_OF(BOUNDS) - 1];
    print_sample(name, "_count", labels, (double)count, out);
}

void metrics_print(const char *prefix, int64_t now, Buffer *out)
{
    static const char *const types[] = {"counter", "gauge", "gauge", "histogram"};
    LOCKED(&registry_mutex);
    for (const Metric *metric = first_metric; metric; metric = metric->next) {
        AUTO(buffer_done) Buffer name = {0};
        buffer_printf(&name, "%s%s", prefix, metric->name);
        metric_print_heading(name.data, metric->help, types[metric->type], out);
        MAP_FOREACH (entry, &metric->series) {
            const Series *series = entry->value;
            if (metric->type == METRIC_SECONDS)
                print_histogram(name.data, entry->key, series, out);
            else
                print_sample(name.data, "", entry->key,
                             metric->type == METRIC_AGE ? (double)now - series->value : series->value, out);
        }
    }
}
