#include "finance/budget/standing.h"

#include <inttypes.h>

#include "base/testing.h"
#include "base/timestamp.h"

enum { ORIGIN = 1000 * HOUR };

/* A character for each hour: a digit is billed, p is Partial with 1, ? is awaited, - is final without data, and a space
 * is in no table. */
static SpentHours hours_of(const char *text)
{
    SpentHours hours = {.origin = ORIGIN};
    for (int64_t i = 0; text[i]; i++) {
        const size_t place = spent_hours_reach(&hours, ORIGIN + i * HOUR);
        const bool digit = text[i] >= '0' && text[i] <= '9';
        hours.amounts.items[place] = decimal_from_integer(digit ? text[i] - '0' : text[i] == 'p');
        hours.flags.items[place] = digit            ? SPENT_MEASURED
                                   : text[i] == 'p' ? SPENT_MEASURED | SPENT_INCOMPLETE | SPENT_AWAITED
                                   : text[i] == '?' ? SPENT_INCOMPLETE | SPENT_AWAITED
                                   : text[i] == '-' ? SPENT_INCOMPLETE
                                                    : 0;
    }
    return hours;
}

static const char *reckon(const char *text, int64_t from, int64_t to, int64_t now, const char *amount, Arena *arena)
{
    int thresholds[] = {50, 100};
    Budget budget = {.thresholds = {thresholds, .count = COUNT_OF(thresholds)}};
    AUTO(spent_hours_done) SpentHours hours = hours_of(text);
    Standing standing;
    Error error;
    assert_ok(decimal_parse(amount, DECIMAL_PLACES, &budget.amount, &error), &error);
    assert_ok(standing_reckon(&budget, (HourRange){ORIGIN + from * HOUR, ORIGIN + to * HOUR}, &hours,
                              ORIGIN + now * HOUR + 1, &standing, &error),
              &error);
    return arena_printf(arena, "%s %s%% forecast %s, %s %" PRId64 ", %" PRId64 " incomplete, %zu passed",
                        decimal_format(standing.spent).text, decimal_format(standing.percent).text,
                        decimal_format(standing.forecast).text, standing.exhausted ? "out since" : "out at",
                        standing.exhausted_at ? (standing.exhausted_at - ORIGIN) / HOUR : 0, standing.incomplete_hours,
                        standing.passed);
}

TEST(the_forecast_carries_the_pace_over_the_hours_still_to_be_measured)
{
    static const struct {
        const char *name, *hours;
        int from, to, now;
        const char *amount, *expected;
    } cases[] = {
        {"nothing yet", "", 0, 10, 0, "10", "0 0% forecast 0, out at 0, 0 incomplete, 0 passed"},
        {"steady", "222?", 0, 10, 3, "12", "6 50% forecast 20, out at 6, 0 incomplete, 1 passed"},
        {"within an hour", "222?", 0, 10, 3, "13", "6 46.15% forecast 20, out at 7, 0 incomplete, 0 passed"},
        {"in the last hour", "222?", 0, 10, 3, "20", "6 30% forecast 20, out at 10, 0 incomplete, 0 passed"},
        {"enough", "222?", 0, 10, 3, "21", "6 28.57% forecast 20, out at 0, 0 incomplete, 0 passed"},
        {"spent", "2222", 0, 10, 4, "4", "8 200% forecast 20, out since 2, 0 incomplete, 2 passed"},
        {"all but spent", "9", 0, 1, 1, "9.0001", "9 99.99% forecast 9, out at 0, 0 incomplete, 1 passed"},
        {"a mean that does not end", "100", 0, 5, 3, "9",
         "1 11.11% forecast 1.666667, out at 0, 0 incomplete, 0 passed"},
        {"the pace of the period before", "44?", 2, 5, 2, "8", "0 0% forecast 12, out at 4, 0 incomplete, 0 passed"},
        {"a grant that has not begun", "44?", 5, 8, 2, "8", "0 0% forecast 12, out at 7, 0 incomplete, 0 passed"},
        {"before billFrom", "   22?", 0, 6, 5, "9", "4 44.44% forecast 6, out at 0, 0 incomplete, 0 passed"},
        {"awaited, and lost", "2?-2??", 0, 6, 5, "8", "4 50% forecast 10, out at 5, 3 incomplete, 1 passed"},
        {"partial", "3p?", 0, 3, 2, "9", "4 44.44% forecast 6, out at 0, 1 incomplete, 0 passed"},
        {"over", "22", 0, 4, 9, "9", "4 44.44% forecast 4, out at 0, 0 incomplete, 0 passed"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i].name,
                    reckon(cases[i].hours, cases[i].from, cases[i].to, cases[i].now, cases[i].amount, &arena),
                    cases[i].expected);
}

TEST(the_pace_is_of_the_last_168_measured_hours)
{
    char text[2 + FORECAST_HOURS + 1] = "99";
    memset(text + 2, '1', FORECAST_HOURS);
    text[100] = '-';
    AUTO(arena_done) Arena arena = {0};
    /* 167 ones and one of the nines. */
    assert_contains(reckon(text, 0, 170 + 168, 170, "1000", &arena), "185 18.5% forecast 361,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_forecast_carries_the_pace_over_the_hours_still_to_be_measured),
        cmocka_unit_test(the_pace_is_of_the_last_168_measured_hours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
