#include "prom/series.h"

#include "base/testing.h"

static const char SERIES[] = "{ \"values\": [[60, \"1.5e+09\"],\n[120.000,\"NaN\"]], \"other\": [{\"a\": \"]\"}],"
                             "\"metric\": {\"pod\": \"a\\\"},\", \"nul\": \"x\\u0000y\"}}";

TEST(labels_and_points_are_read_as_written)
{
    AUTO(prom_series_done) PromSeries series = {0};
    Error error;
    for (int round = 0; round < 2; round++) {
        AUTO(freep) char *text = xstrdup(SERIES);
        assert_ok(prom_series_parse(&series, text, &error), &error);
        assert_int_equal(series.labels.count, 2);
        assert_string_equal(pairs_get(&series.labels, "pod"), "a\"},");
        assert_string_equal(pairs_get(&series.labels, "nul"), "x\uFFFDy");
        assert_int_equal(series.points.count, 2);
        assert_int_equal(series.points.items[0].time, 60);
        assert_string_equal(series.points.items[0].value, "1.5e+09");
        assert_int_equal(series.points.items[1].time, 120);
        assert_string_equal(series.points.items[1].value, "NaN");
    }
}

TEST(a_value_is_not_taken_for_the_one_before)
{
    static const char *const values[] = {"1", "1", "10", "10", "12", "1", "2", "", "", "2.5"};
    AUTO(buffer_done) Buffer text = {0};
    buffer_add(&text, "{\"metric\":{},\"values\":[");
    for (size_t i = 0; i < COUNT_OF(values); i++)
        buffer_printf(&text, "%s[%zu,\"%s\"]", i ? "," : "", i, values[i]);
    buffer_add(&text, "]}");
    AUTO(prom_series_done) PromSeries series = {0};
    Error error;
    assert_ok(prom_series_parse(&series, text.data, &error), &error);
    assert_int_equal(series.points.count, COUNT_OF(values));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_string_equal(series.points.items[i].value, values[i]);
}

/* The copy is no longer than the text, so the sanitizer sees any read past its end. */
static void assert_refused(const char *text, size_t length, const char *message)
{
    AUTO(prom_series_done) PromSeries series = {0};
    AUTO(freep) char *copy = xcalloc(length + 1, 1);
    Error error;
    memcpy(copy, text, length);
    assert_fails(prom_series_parse(&series, copy, &error), &error, message);
}

TEST(every_truncation_is_refused)
{
    for (size_t length = 0; length < strlen(SERIES); length++)
        assert_refused(SERIES, length, "malformed");
}

TEST(what_is_not_a_series_of_numbers_is_refused)
{
    static const char *const cases[][2] = {
        {"{\"values\":[]}", "malformed"},
        {"{\"metric\":{\"a\":1}}", "malformed"},
        {"{\"metric\":{},\"metric\":{}}", "malformed"},
        {"{\"metric\":{}} x", "malformed"},
        {"{\"metric\":{},\"values\":[[60,1]]}", "malformed"},
        {"{\"metric\":{},\"values\":[[60.5,\"1\"]]}", "malformed"},
        {"{\"metric\":{},\"values\":[[99999999999999999999,\"1\"]]}", "malformed"},
        {"{\"metric\":{},\"histograms\":[]}", "histograms"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_and_points_are_read_as_written),
        cmocka_unit_test(a_value_is_not_taken_for_the_one_before),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(what_is_not_a_series_of_numbers_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
