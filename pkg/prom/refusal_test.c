#include "prom/refusal.h"

#include "base/testing.h"

typedef struct {
    int status;
    const char *type, *message;
} Refusal;

static void expect(const Refusal *refusals, size_t count, bool too_large)
{
    for (const Refusal *refusal = refusals; refusal < refusals + count; refusal++)
        if (prom_refusal_is_too_large(refusal->status, refusal->type, refusal->message) != too_large)
            fail_msg("HTTP %d is %staken for too large: %s", refusal->status, too_large ? "not " : "",
                     refusal->message);
}

TEST(each_server_says_too_large_in_its_own_words)
{
    static const Refusal refusals[] = {
        {504, "", ""},
        {503, "timeout", "in words that nobody has listed"},
        /* Prometheus */
        {422, "execution", "query processing would load too many samples into memory in query execution"},
        {400, "bad_data", "exceeded maximum resolution of 11,000 points per timeseries"},
        {503, "", "query timed out in expression evaluation"},
        /* Thanos */
        {422, "execution", "receive series from {cluster=\"east\"}: exceeded sample limit (50000000)"},
        {422, "execution", "rpc error: code = Aborted desc = exceeded series limit"},
        {422, "execution", "rpc error: code = Code(422) desc = exceeded chunks limit"},
        {422, "execution", "preload series: exceeded bytes limit while fetching series"},
        {422, "execution", "failed to send samples: limit 1000 violated (got 1080)"},
        {500, "internal", "grpc: received message larger than max (5000000 vs. 4194304)"},
        {500, "internal", "expanding series: context deadline exceeded"},
        /* Mimir and Cortex */
        {422, "execution", "when querying '{a=\"it's\"}' (limit: 30) (err-mimir-max-chunks-per-query)"},
        {422, "execution", "(limit: 9 bytes) (err-mimir-max-chunks-bytes-per-query)"},
        {422, "execution", "(limit: 9 series) (err-mimir-max-series-per-query)"},
        {422, "execution", "(limit: 9 chunks) (err-mimir-max-estimated-chunks-per-query)"},
        {422, "execution", "(limit: 9 bytes) (err-mimir-max-estimated-memory-consumption-per-query)"},
        {422, "execution", "(query length: 1h, limit: 30m) (err-mimir-max-query-length)"},
        {400, "bad_data", "(query length: 1h, limit: 30m) (err-mimir-max-total-query-length)"},
        {422, "execution", "The query hit the max number of series limit (limit: 9)"},
        {422, "execution", "the query hit the aggregated chunks size limit (limit: 9 bytes)"},
        {400, "bad_data", "the query time range exceeds the limit (query length: 1h, limit: 30m)"},
        /* VictoriaMetrics */
        {422, "422", "query=\"a{b=\\\"c\\\"}\": cannot select more than -search.maxSamplesPerQuery=100 samples"},
        {422, "422", "cannot process more than 9 samples per series; either increase -search.maxSamplesPerSeries"},
        {422, "422", "the response contains more than -search.maxResponseSeries=9 time series"},
        {422, "422", "couldn't search: the number of matching timeseries exceeds 30000"},
        {422, "422", "too many points for the given step=60000"},
        {422, "422", "too many points for the given start=1798743660000, end=1798747200000 and step=60000: 60"},
        {422, "422", "`a\\`: not enough memory for processing 600000 data points"},
        {422, "422", "timeout exceeded before starting the query processing"},
        {422, "422", "timeout exceeded during query execution"},
        {422, "422", "timeout exceeded while fetching data block #7 from storage"},
    };
    expect(refusals, COUNT_OF(refusals), true);
}

TEST(names_labels_and_queries_never_decide)
{
    static const Refusal refusals[] = {
        {422, "execution", "found duplicate series: [{__name__=\"hami_gpu_memory_limit_bytes\"}]"},
        {422, "422", "cannot evaluate rate(timeout_exceeded_total) / hami_gpu_memory_limit_bytes"},
        {400, "bad_data", "1:5: parse error: unexpected identifier \"timeout\""},
        {422, "execution", "found duplicate series for the match group {error=\"context deadline exceeded\"}"},
        {422, "execution", "{a=\"\\\\\", b=\"\\\" query timed out in\"}"},
        {422, "execution", "{\"exceeded series limit\"}"},
        {422, "422", "query=\"a{b=\\\"query timed out in\\\"} # exceeded chunks limit\": unknown function"},
        {400, "bad_data", "error parsing regexp: missing closing ): `(context deadline exceeded`"},
        {400, "bad_data", "can't parse a{b='context deadline exceeded'}"},
        {400, "bad_data", "cut off in {b=\"context deadline exceeded\\"},
    };
    expect(refusals, COUNT_OF(refusals), false);
}

TEST(a_shorter_range_does_not_help_with_other_limits)
{
    static const Refusal refusals[] = {
        {500, "", ""},
        {429, "timeout", "context deadline exceeded"},
        {422, "execution", "vector cannot contain metrics with the same labelset"},
        {422, "422", "too long query; got 20000 bytes; mustn't exceed `-search.maxQueryLen=16384` bytes"},
        {400, "bad_data", "exceeds the limit (err-mimir-max-query-expression-size-bytes)"},
        {503, "unavailable", "too many outstanding requests"},
        {500, "internal", "dial tcp: i/o timeout"},
        {500, "internal", "open chunks: too many open files"},
    };
    expect(refusals, COUNT_OF(refusals), false);
}

TEST(the_advice_names_the_limit)
{
    assert_contains(prom_refusal_advice(422, "would load too many samples into memory"), "--query.max-samples");
    assert_contains(prom_refusal_advice(503, "query timed out in expression evaluation"), "--prometheus-timeout");
    assert_contains(prom_refusal_advice(504, ""), "proxy");
    assert_contains(prom_refusal_advice(422, "exceeded series limit"), "that limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_server_says_too_large_in_its_own_words),
        cmocka_unit_test(names_labels_and_queries_never_decide),
        cmocka_unit_test(a_shorter_range_does_not_help_with_other_limits),
        cmocka_unit_test(the_advice_names_the_limit),
    };
    return cmocka_run_group_tests_name("prom/refusal", tests, NULL, NULL);
}
