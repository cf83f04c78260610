#include "base/month.h"

#include "base/testing.h"

TEST(a_month_is_read_only_as_it_is_written)
{
    static const char *const bad[] = {"", "2026", "2026-13", "2026-1", "2026-12-01", " 2026-12", "2026-12 "};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(month_parse(bad[i]), NO_MONTH);
    assert_string_equal(month_format(month_parse("2026-12") + 1).text, "2027-01");
}

TEST(a_month_begins_with_the_first_hour_that_starts_in_it)
{
    static const char *const cases[][2] = {{"Asia/Shanghai", "2026-10-31T16:00:00Z"},
                                           {"Asia/Kolkata", "2026-10-31T19:00:00Z"},
                                           {"America/New_York", "2026-11-01T04:00:00Z"}};
    const YearMonth month = month_parse("2026-11");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t first = month_first_hour(cases[i][0], month);
        assert_string_equal(timestamp_format(first).text, cases[i][1]);
        assert_int_equal(month_at(cases[i][0], first), month);
        assert_int_equal(month_at(cases[i][0], first - HOUR), month - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_month_is_read_only_as_it_is_written),
        cmocka_unit_test(a_month_begins_with_the_first_hour_that_starts_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
