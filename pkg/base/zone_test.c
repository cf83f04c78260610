#include "base/zone.h"

#include "base/testing.h"

TEST(days_start_where_the_zone_says)
{
    static const struct {
        const char *zone;
        Date date;
        const char *start;
        int hours;
    } cases[] = {
        {"", {2026, 12, 31}, "2026-12-31T00:00:00Z", 24},
        {"Asia/Shanghai", {2026, 12, 1}, "2026-11-30T16:00:00Z", 24},
        {"Asia/Kolkata", {2026, 12, 1}, "2026-11-30T18:30:00Z", 24},
        {"America/New_York", {2024, 3, 10}, "2024-03-10T05:00:00Z", 23},
        {"America/New_York", {2024, 11, 3}, "2024-11-03T04:00:00Z", 25},
        {"America/Sao_Paulo", {2018, 11, 4}, "2018-11-04T03:00:00Z", 23}, /* no midnight */
        {"America/Havana", {2023, 11, 5}, "2023-11-05T04:00:00Z", 25},    /* two midnights */
        {"Pacific/Kiritimati", {2026, 1, 1}, "2025-12-31T10:00:00Z", 24},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *zone = cases[i].zone;
        Date date = cases[i].date;
        Error error;
        int64_t start;
        assert_ok(zone_check(zone, &error), &error);
        assert_ok(zone_parse(zone, date_format(date).text, &start, &error), &error);
        assert_string_equal(timestamp_format(start).text, cases[i].start);
        assert_int_equal(zone_date(zone, start).day, date.day);
        assert_int_not_equal(zone_date(zone, start - 1).day, date.day);
        date.day++;
        assert_int_equal(zone_day_start(zone, date) - start, cases[i].hours * HOUR);
    }
}

TEST(months_carry_over)
{
    int64_t start = zone_day_start("Asia/Shanghai", (Date){2026, 13, 1});
    assert_string_equal(date_format_month(zone_date("Asia/Shanghai", start)).text, "2027-01");
    assert_string_equal(date_format_month(zone_date("UTC", start)).text, "2026-12");
}

TEST(only_zones_are_zones)
{
    static const char *const refused[] = {"Mars/Olympus", "Asia",        "asia/shanghai",
                                          "localtime",    "Asia/../UTC", "+08:00"};
    Error error;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_fails(zone_check(refused[i], &error), &error, "is not a known time zone");
    assert_fails(zone_parse("UTC", "2026-12", &(int64_t){0}, &error), &error, "is not a date or time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(days_start_where_the_zone_says),
        cmocka_unit_test(months_carry_over),
        cmocka_unit_test(only_zones_are_zones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
