#include "prom/series.h"

#include <string.h>

#include "base/text.h"

/* The scanners take the position and return the next one, or NULL, which they pass along. */

static inline char *skip_space(char *at)
{
    while (at && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

static inline char *expect(char *at, char symbol)
{
    if (at && *at != symbol)
        at = skip_space(at);
    return at && *at == symbol ? at + 1 : NULL;
}

/* A string with no escapes in it, terminated in place. */
static inline char *scan_plain_string(char *at, const char **text)
{
    *text = at = expect(at, '"');
    while (at && *at != '"')
        at = *at && *at != '\\' ? at + 1 : NULL;
    if (!at)
        return NULL;
    *at = '\0';
    return at + 1;
}

/* Whole seconds; a fraction of zeros may follow. */
static inline char *scan_time(char *at, int64_t *time)
{
    const char *start = at = skip_space(at);
    if (!at)
        return NULL;
    int64_t seconds = 0;
    for (; *at >= '0' && *at <= '9' && at - start < 12; at++)
        seconds = seconds * 10 + (*at - '0');
    *time = seconds;
    if (*at == '.')
        at += 1 + strspn(at + 1, "0");
    return at == start ? NULL : at;
}

/* Allocations seldom change, so most values are the one before, which is `length` long, and then share its text. */
static inline char *scan_value(char *at, const char **text, size_t *length)
{
    if (at && *text && *at == '"' && strncmp(at + 1, *text, *length) == 0 && at[*length + 1] == '"')
        return at + *length + 2;
    at = scan_plain_string(at, text);
    *length = at ? (size_t)(at - 1 - *text) : 0;
    return at;
}

static char *scan_points(char *at, PromSeries *series)
{
    PromPoint point = {0};
    size_t length = 0;
    at = expect(at, '[');
    for (bool first = true; at && !expect(at, ']'); first = false) {
        at = scan_time(expect(first ? at : expect(at, ','), '['), &point.time);
        at = expect(scan_value(expect(at, ','), &point.value, &length), ']');
        if (series->points.count < series->points.capacity)
            series->points.items[series->points.count++] = point;
        else
            *ARRAY_PUSH(&series->points) = point;
    }
    return expect(at, ']');
}

/* Passes over any value. cJSON would cut a string short at \u0000, so that becomes U+FFFD on the way. */
static char *skip_value(char *at)
{
    bool in_string = false;
    for (int depth = 0; at && *at; at++) {
        if (in_string && *at == '\\' && at[1]) {
            if (text_after(++at, "u0000"))
                at = (char *)mempcpy(at, "uFFFD", 5) - 1;
        } else if (*at == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            if (depth == 0 && (*at == ',' || *at == '}'))
                return at;
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        }
    }
    return NULL;
}

static char *scan_labels(char *at, PromSeries *series)
{
    char *end = series->metric ? NULL : skip_value(at);
    Error error;
    if (!end || !cJSON_IsObject(series->metric = json_parse(at, (size_t)(end - at), &error)))
        return NULL;
    JSON_FOREACH (label, series->metric) {
        if (!cJSON_IsString(label))
            return NULL;
        *ARRAY_PUSH(&series->labels) = (Pair){label->string, label->valuestring};
    }
    return end;
}

int prom_series_parse(PromSeries *series, char *text, Error *error)
{
    json_freep(&series->metric);
    series->labels.count = series->points.count = 0;

    char *at = expect(text, '{');
    for (bool first = true; at && !expect(at, '}'); first = false) {
        const char *name = NULL;
        at = expect(scan_plain_string(first ? at : expect(at, ','), &name), ':');
        if (!at)
            break;
        if (text_equal(name, "histograms"))
            return error_set(error, ERROR_INVALID, "the query gives histograms, not numbers");
        at = text_equal(name, "metric")   ? scan_labels(at, series)
             : text_equal(name, "values") ? scan_points(at, series)
                                          : skip_value(at);
    }
    at = skip_space(expect(at, '}'));
    if (!at || *at || !series->metric)
        return error_set(error, ERROR_FAILED, "the reply holds a malformed series");
    return 0;
}

void prom_series_done(PromSeries *series)
{
    json_freep(&series->metric);
    array_done(&series->labels);
    array_done(&series->points);
}
