#include "base/timestamp.h"

#include "base/testing.h"

TEST(times_are_read_with_any_offset)
{
    static const char *const same[] = {"2000-03-01T00:00:00Z", "2000-03-01T08:00:00+08:00", "2000-02-29T18:30:00-05:30",
                                       "2000-03-01t00:00:00.999999999z"};
    static const char *const refused[] = {"",
                                          "2026-12-01",
                                          "2026-12-01T00:00:00",
                                          "2026-12-01T24:00:00Z",
                                          "2100-02-29T00:00:00Z",
                                          "2026-00-01T00:00:00Z",
                                          "2026-12-01T00:00:00.Z",
                                          "2026-12-01T00:00:00+8",
                                          "2026-12-01T00:00:00Zx"};
    int64_t moment;
    Error error;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_ok(timestamp_parse(same[i], &moment, &error), &error);
        assert_int_equal(moment, 951868800);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_fails(timestamp_parse(refused[i], &moment, &error), &error, "is not a time");
}

TEST(durations_are_whole_seconds)
{
    static const struct {
        const char *text;
        int64_t seconds;
    } cases[] = {{"0", 0},       {"90s", 90},    {"1.5h", 5400}, {"1h30m", 5400},
                 {"2d", 172800}, {"1w", 604800}, {"2000ms", 2},  {"0.5s500ms", 1}};
    static const char *const refused[] = {"", "5", "m", "-1s", "1 m", "5M", "1.2.3s", "500ms", "999999999w", "1h30"};
    int64_t seconds;
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(duration_parse(cases[i].text, &seconds, &error), &error);
        assert_int_equal(seconds, cases[i].seconds);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_fails(duration_parse(refused[i], &seconds, &error), &error, "is not a");
    assert_string_equal(duration_format(3601).text, "1h1s");
    assert_string_equal(duration_format(0).text, "0s");
}

TEST(what_is_printed_reads_back)
{
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        int64_t value = (int64_t)(testing_random(&seed) % 3000000000), read;
        Error error;
        assert_ok(timestamp_parse(timestamp_format(value).text, &read, &error), &error);
        assert_int_equal(read, value);
        assert_ok(duration_parse(duration_format(value).text, &read, &error), &error);
        assert_int_equal(read, value);
    }
    assert_string_equal(timestamp_format(date_in_utc((Date){26, 12, 1})).text, "0026-12-01T00:00:00Z");
}

TEST(hours_round_both_ways)
{
    assert_int_equal(hour_of(7199), 3600);
    assert_int_equal(hour_of(-1), -3600);
    assert_int_equal(hour_from(3600), 3600);
    assert_int_equal(hour_from(3601), 7200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_with_any_offset),
        cmocka_unit_test(durations_are_whole_seconds),
        cmocka_unit_test(what_is_printed_reads_back),
        cmocka_unit_test(hours_round_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
