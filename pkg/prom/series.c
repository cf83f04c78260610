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
    uint64_t seconds = 0;
    for (; at && *at >= '0' && *at <= '9'; at++)
        seconds = seconds * 10 + (uint64_t)(*at - '0');
    if (at == start || at - start > 12)
        return NULL;
    *time = (int64_t)seconds;
    return *at == '.' ? at + 1 + strspn(at + 1, "0") : at;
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

/* Any string, decoded and terminated in place. Few have escapes, and those go through cJSON. It would cut one short at
 * \u0000, so that becomes U+FFFD on the way. */
static char *scan_string(char *at, const char **text)
{
    char *start = expect(at, '"');
    if (!start)
        return NULL;
    *text = start;
    bool escapes = false;
    for (at = start + strcspn(start, "\"\\"); *at == '\\' && at[1]; at += 2 + strcspn(at + 2, "\"\\")) {
        if (text_after(at, "\\u0000"))
            mempcpy(at, "\\uFFFD", 6);
        escapes = true;
    }
    AUTO(json_freep) cJSON *decoded = escapes && *at ? json_parse(start - 1, at + 2 - start, &(Error){0}) : NULL;
    if (*at != '"' || (escapes && !decoded))
        return NULL;
    *at = '\0';
    if (decoded)
        memcpy(start, decoded->valuestring, strlen(decoded->valuestring) + 1);
    return at + 1;
}

static char *skip_value(char *at)
{
    const char *ignored;
    for (int depth = 0; at && *at; at = *at == '"' ? scan_string(at, &ignored) : at + 1) {
        if (depth == 0 && (*at == ',' || *at == '}'))
            return at;
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    return NULL;
}

static char *scan_labels(char *at, PromSeries *series)
{
    at = expect(at, '{');
    for (bool first = true; at && !expect(at, '}'); first = false) {
        Pair *label = ARRAY_PUSH(&series->labels);
        at = scan_string(expect(scan_string(first ? at : expect(at, ','), &label->name), ':'), &label->value);
    }
    return expect(at, '}');
}

int prom_series_parse(PromSeries *series, char *text, Error *error)
{
    series->labels.count = series->points.count = 0;
    int label_sets = 0;
    char *at = expect(text, '{');
    for (bool first = true; at && !expect(at, '}'); first = false) {
        const char *name = NULL;
        at = expect(scan_plain_string(first ? at : expect(at, ','), &name), ':');
        if (!at)
            break;
        if (text_equal(name, "histograms"))
            return error_set(error, ERROR_INVALID, "the query gives histograms, not numbers");
        label_sets += text_equal(name, "metric");
        at = text_equal(name, "metric")   ? scan_labels(at, series)
             : text_equal(name, "values") ? scan_points(at, series)
                                          : skip_value(at);
    }
    at = skip_space(expect(at, '}'));
    if (!at || *at || label_sets != 1)
        return error_set(error, ERROR_FAILED, "the reply holds a malformed series");
    return 0;
}

void prom_series_done(PromSeries *series)
{
    array_done(&series->labels);
    array_done(&series->points);
}
