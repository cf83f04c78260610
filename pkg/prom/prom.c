#include "prom/prom.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "base/text.h"
#include "http/url.h"
#include "json/split.h"
#include "prom/matchers.h"
#include "prom/refusal.h"

/* The server is told to give up this much sooner than we do, so that its own word on a timeout arrives. */
enum { TIMEOUT_SLACK = 5 };

/* Each server ignores those of the others. They ask for all the data or an error, never an approximation. */
static const Pair EXACTNESS[] = {
    {"partial_response", "false"},   /* Thanos would skip a store that is down */
    {"dedup", "true"},               /* Thanos */
    {"max_source_resolution", "0s"}, /* Thanos would use downsampled data */
    {"deny_partial_response", "1"},  /* VictoriaMetrics would skip a storage node that is down */
    {"nocache", "1"},                /* VictoriaMetrics would move the range, and hide late data behind its cache */
};

static Metric QUERIES = {"prometheus_query_duration_seconds", METRIC_SECONDS, "Time to ask a query and read its reply.",
                         .labels = {"result"}};

typedef struct {
    JsonSplitter splitter;
    int64_t received;
} Reply;

static void reply_done(Reply *reply)
{
    json_splitter_done(&reply->splitter);
}

static int on_data(void *context, const char *bytes, size_t length, Error *error)
{
    Reply *reply = context;
    reply->received += (int64_t)length;
    if (reply->received > PROM_REPLY_LIMIT)
        return error_set(error, ERROR_INVALID, "the reply is larger than %d GiB", (int)(PROM_REPLY_LIMIT >> 30));
    return json_splitter_feed(&reply->splitter, bytes, length, error);
}

static void add_parameter(Buffer *form, const char *name, const char *value)
{
    if (form->length && !text_ends_with(form->data, "?"))
        buffer_add_char(form, '&');
    buffer_add_escaped(form, name);
    buffer_add_char(form, '=');
    buffer_add_escaped(form, value);
}

static const char *advice_on(int status)
{
    if (status == 401 || status == 403)
        return ": check the credentials and the tenant header";
    if (status == 404 || status == 405)
        return ": check the URL, which ends just before /api/v1";
    return status / 100 == 3 ? ": redirects are not followed, so give the final URL" : "";
}

static int fail_with_status(const HttpResponse *response, Error *error)
{
    AUTO(json_freep) cJSON *body = json_parse(buffer_text(&response->body), response->body.length, error);
    AUTO(buffer_done) Buffer message = {0};
    const char *cause = text_equal(json_string(body, "status"), "error") ? json_string(body, "error") : "";
    buffer_printf(&message, "HTTP %d%s%.600s", response->status, *cause ? ": " : advice_on(response->status), cause);
    http_status_error(response, message.data, error);
    if (prom_refusal_is_too_large(response->status, json_string(body, "errorType"), cause))
        error->kind = ERROR_TOO_LARGE;
    return -1;
}

/* Prometheus 2.48 to 2.53 file their advice on style under warnings. "3 more annotations omitted" may hide anything. */
static bool leaves_nothing_out(const char *warning)
{
    return text_after(warning, "PromQL info:") ||
           text_after(warning, "PromQL warning: sort is ineffective for range queries");
}

static int check_envelope(const cJSON *envelope, const char *array, Error *error)
{
    if (text_equal(json_string(envelope, "status"), "error"))
        return error_set(error, ERROR_FAILED, "%.600s", json_string(envelope, "error"));
    if (!text_equal(json_string(envelope, "status"), "success") || !cJSON_IsArray(json_get(envelope, array)))
        return error_set(error, ERROR_FAILED, "the reply is not one of Prometheus's: check the URL");
    if (json_true(envelope, "isPartial"))
        return error_set(error, ERROR_FAILED, "the response is partial: some storage did not answer");
    JSON_FOREACH (warning, json_member(envelope, "warnings"))
        if (!leaves_nothing_out(warning->valuestring))
            return error_set(error, ERROR_FAILED, "the reply carries a warning: %.600s",
                             text_or(warning->valuestring, "(no text)"));
    return 0;
}

static int build_url(const Prom *prom, const char *path, const Pairs *parameters, Buffer *url, Error *error)
{
    if (url_extend(prom->url, path, url, error) < 0)
        return -1;
    if (prom->query_params.count + parameters->count && !strchr(url->data, '?'))
        buffer_add_char(url, '?');
    ARRAY_FOREACH (parameter, &prom->query_params)
        add_parameter(url, parameter->name, parameter->value);
    ARRAY_FOREACH (parameter, parameters)
        add_parameter(url, parameter->name, parameter->value);
    return 0;
}

/* Posts the form, or without one gets the URL. Returns what the splitter left of the reply. */
static cJSON *exchange(const Prom *prom, const char *url, const char *form, Reply *reply, Error *error)
{
    AUTO(array_done) Strings headers = {0};
    *ARRAY_PUSH(&headers) = "Cache-Control: no-store"; /* Mimir and Thanos would hide late data behind their caches */
    ARRAY_FOREACH (header, &prom->headers)
        *ARRAY_PUSH(&headers) = *header;
    HttpRequest request = {.method = form ? "POST" : "GET",
                           .url = url,
                           .headers = headers,
                           .body = form,
                           .tls = prom->tls,
                           .timeout = prom->timeout,
                           .bulky = true,
                           .on_data = on_data,
                           .context = reply};
    AUTO(http_response_done) HttpResponse response = {0};
    if (http_send(prom->http, &request, &response, error) < 0)
        return NULL;
    if (response.status / 100 != 2) {
        fail_with_status(&response, error);
        return NULL;
    }
    AUTO(json_freep) cJSON *envelope = json_splitter_finish(&reply->splitter, error);
    if (!envelope)
        error_fill(error, ERROR_FAILED, "the reply is cut off or is not Prometheus's: %s", error->message);
    return envelope && check_envelope(envelope, reply->splitter.path, error) == 0 ? TAKE(envelope) : NULL;
}

typedef struct {
    PromRange range;
    PromVisit *visit;
    void *context;
    PromSeries series;
    bool is_moment, delivered;
} RangeReader;

static void range_reader_done(RangeReader *reader)
{
    prom_series_done(&reader->series);
}

static int on_series(void *context, char *text, size_t length, Error *error)
{
    RangeReader *reader = context;
    if (strlen(text) != length)
        return error_set(error, ERROR_FAILED, "the reply holds a malformed series");
    if (prom_series_parse(&reader->series, text, error) < 0)
        return -1;
    int64_t expected = reader->range.first;
    ARRAY_FOREACH (point, &reader->series.points) {
        if (reader->is_moment && point->time == expected - expected % reader->range.step)
            point->time = expected;
        while (expected < point->time && expected <= reader->range.last)
            expected += reader->range.step;
        if (point->time != expected || expected > reader->range.last)
            return error_set(error, ERROR_FAILED,
                             "the reply has points at times that were not asked for: turn off step alignment");
        expected += reader->range.step;
    }
    reader->delivered = true;
    return reader->visit(reader->context, &reader->series, error);
}

static int query_piece(const Prom *prom, RangeReader *reader, Error *error)
{
    AUTO(buffer_done) Buffer url = {0};
    AUTO(buffer_done) Buffer form = {0};
    if (build_url(prom, "/api/v1/query_range", &(Pairs){0}, &url, error) < 0)
        return -1;
    const PromRange *range = &reader->range;
    add_parameter(&form, "query", range->query);
    buffer_printf(&form, "&start=%" PRId64 "&end=%" PRId64 "&step=%" PRId64, range->first, range->last, range->step);
    if (prom->timeout > 2 * TIMEOUT_SLACK && !pairs_get(&prom->query_params, "timeout"))
        buffer_printf(&form, "&timeout=%" PRId64, prom->timeout - TIMEOUT_SLACK);
    for (size_t i = 0; i < COUNT_OF(EXACTNESS); i++)
        if (!pairs_get(&prom->query_params, EXACTNESS[i].name))
            add_parameter(&form, EXACTNESS[i].name, EXACTNESS[i].value);

    AUTO(reply_done) Reply reply = {.splitter = {.path = "data.result", .on_element = on_series, .context = reader}};
    int64_t began = clock_monotonic();
    AUTO(json_freep) cJSON *envelope = exchange(prom, url.data, form.data, &reply, error);
    metric_add(&QUERIES, LABELS(envelope ? "success" : "error"), (double)(clock_monotonic() - began) / 1000);
    if (envelope && !text_equal(json_string(envelope, "data.resultType"), "matrix"))
        return error_set(error, ERROR_FAILED, "the reply to a range query is not a matrix");
    return envelope ? 0 : -1;
}

static int name_the_limit(Error *error)
{
    int status = error->http_status;
    error_fill(error, ERROR_TOO_LARGE, "%s, even for a single step: %s", error->message,
               prom_refusal_advice(status, error->message));
    error->http_status = status;
    return -1;
}

/* For a single point, VictoriaMetrics looks back only one step, and with a step under a minute it shows nothing of the
 * last 30 seconds. So the step is at least Prometheus's lookback. Of such steps, this is the one to which a frontend
 * can align the point with the least change. */
static int64_t step_for_moment(int64_t moment)
{
    enum { SHORTEST = 300, LONGEST = 360 };
    int64_t best = LONGEST;
    for (int64_t step = SHORTEST; step < LONGEST; step++)
        best = moment % step < moment % best ? step : best;
    return best;
}

int prom_query_range(const Prom *prom, PromRange range, PromVisit *visit, void *context, Error *error)
{
    AUTO(buffer_done) Buffer restricted = {0};
    promql_restrict(range.query, prom->selector, &restricted);
    range.query = buffer_text(&restricted);
    const bool is_moment = range.first == range.last && !range.step;
    range.step = is_moment ? step_for_moment(range.first) : range.step;
    AUTO(range_reader_done) RangeReader reader = {range, visit, context, .is_moment = is_moment};
    int64_t points = (range.last - range.first) / range.step + 1;
    while (reader.range.first <= range.last) {
        int64_t last = reader.range.first + (points - 1) * range.step;
        reader.range.last = last < range.last ? last : range.last;
        reader.delivered = false;
        if (query_piece(prom, &reader, error) == 0)
            reader.range.first = reader.range.last + range.step;
        else if (error->kind == ERROR_TOO_LARGE && !reader.delivered && points > 1)
            points = (points + 1) / 2;
        else
            return error->kind == ERROR_TOO_LARGE && error->http_status ? name_the_limit(error) : -1;
    }
    return 0;
}

static int on_count(void *context, const PromSeries *series, Error *error)
{
    (void)error;
    long long count = series->points.count ? strtoll(series->points.items->value, NULL, 10) : 0;
    *(int64_t *)context = count < 0 ? 0 : count < INT32_MAX ? count : INT32_MAX;
    return 0;
}

int64_t prom_count_series(const Prom *prom, const char *const *selectors, size_t count, PromRange range, Error *error)
{
    AUTO(buffer_done) Buffer query = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_separate(&query, " + ");
        buffer_printf(&query, "(count(%s\n) or vector(0))", selectors[i]);
    }
    int64_t middle = range.first + (range.last - range.first) / 2, series = 0;
    if (prom_query_range(prom, prom_moment(query.data, middle), on_count, &series, error) == 0)
        return series;
    return error->kind == ERROR_UNAVAILABLE || error->kind == ERROR_CANCELLED ? -1 : 0;
}

typedef struct {
    const char *path; /* of the list in the reply */
    PromListVisit *visit;
    void *context;
} ListReader;

static int on_element(void *context, char *text, size_t length, Error *error)
{
    const ListReader *reader = context;
    AUTO(json_freep) cJSON *element = json_parse(text, length, error);
    return element ? reader->visit(reader->context, element, error) : -1;
}

static int get_list(const Prom *prom, const char *route, const Pairs *parameters, ListReader reader, Error *error)
{
    AUTO(buffer_done) Buffer url = {0};
    if (build_url(prom, route, parameters, &url, error) < 0)
        return -1;
    AUTO(reply_done) Reply reply = {.splitter = {.path = reader.path, .on_element = on_element, .context = &reader}};
    AUTO(json_freep) cJSON *envelope = exchange(prom, url.data, NULL, &reply, error);
    return envelope ? 0 : -1;
}

int prom_label_values(const Prom *prom, PromRange range, const char *label, PromListVisit *visit, void *context,
                      Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer selector = {0};
    promql_restrict(range.query, prom->selector, &selector);
    Pair parameters[] = {{"match[]", selector.data},
                         {"start", arena_printf(&arena, "%" PRId64, range.first)},
                         {"end", arena_printf(&arena, "%" PRId64, range.last)}};
    return get_list(prom, arena_printf(&arena, "/api/v1/label/%s/values", label),
                    &(Pairs){parameters, .count = COUNT_OF(parameters)}, (ListReader){"data", visit, context}, error);
}

int prom_rule_groups(const Prom *prom, PromListVisit *visit, void *context, Error *error)
{
    return get_list(prom, "/api/v1/rules", &(Pairs){&(Pair){"type", "record"}, .count = 1},
                    (ListReader){"data.groups", visit, context}, error);
}
