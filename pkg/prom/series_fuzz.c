#include <math.h>

#include "base/fuzzing.h"
#include "prom/series.h"

static void add_label(const char *name, const char *value, Buffer *out)
{
    json_print_string(name, out);
    json_print_string(value, out);
}

static bool add_points(const cJSON *points, Buffer *out)
{
    JSON_FOREACH (point, points) {
        double time = cJSON_GetNumberValue(cJSON_GetArrayItem(point, 0));
        const char *value = cJSON_GetStringValue(cJSON_GetArrayItem(point, 1));
        if (!cJSON_IsArray(point) || cJSON_GetArraySize(point) != 2 || !value || signbit(time) || time >= 1e12 ||
            time != trunc(time))
            return false;
        buffer_printf(out, " %.0f", time);
        json_print_string(value, out);
    }
    return cJSON_IsArray(points);
}

/* What cJSON makes of the series. False if it has not the shape of one. */
static bool describe_tree(const cJSON *tree, Buffer *out)
{
    const cJSON *metric = json_member(tree, "metric");
    JSON_FOREACH (label, metric) {
        if (!label->string || !cJSON_IsString(label))
            return false;
        add_label(label->string, label->valuestring, out);
    }
    JSON_FOREACH (member, tree)
        if (text_equal(member->string, "values") ? !add_points(member, out)
                                                 : text_equal(member->string, "histograms") ||
                                                       (text_equal(member->string, "metric") && member != metric))
            return false;
    return cJSON_IsObject(metric);
}

static bool describe_scanned(PromSeries *series, char *text, Buffer *out)
{
    Error error;
    if (!succeeded(prom_series_parse(series, text, &error), &error))
        return false;
    ARRAY_FOREACH (label, &series->labels)
        add_label(label->name, label->value, out);
    ARRAY_FOREACH (point, &series->points) {
        buffer_printf(out, " %lld", (long long)point->time);
        json_print_string(point->value, out);
    }
    return true;
}

static void fuzz(char *text, size_t length)
{
    AUTO(prom_series_done) PromSeries series = {0};
    AUTO(buffer_done) Buffer expected = {0};
    AUTO(buffer_done) Buffer scanned = {0};
    /* cJSON cuts a string short at \u0000. */
    AUTO(json_freep)
    cJSON *tree = strstr(text, "\\u0000") ? NULL : json_parse(text, strnlen(text, length), &(Error){0});
    bool is_series = describe_tree(tree, &expected), is_text = text_is_utf8(text);
    if (describe_scanned(&series, text, &scanned) && tree)
        REQUIRE(is_series && same_bytes(&scanned, &expected));
    if (!is_series || !is_text)
        return;

    /* As Prometheus would write it, it must be read. It escapes nothing but labels. */
    AUTO(buffer_done) Buffer compact = {0};
    json_print(tree, &compact);
    bool escapes = strchr(compact.data, '\\');
    buffer_truncate(&scanned, 0);
    REQUIRE(describe_scanned(&series, compact.data, &scanned) ? same_bytes(&scanned, &expected) : escapes);
}
