#include "billing/status/space.h"

#include <math.h>

#include "base/testing.h"
#include "base/timestamp.h"

TEST(the_volume_lasts_by_the_faster_of_the_mean_and_the_last_day)
{
    static const struct {
        int hour;
        int64_t used;
        int days;
    } steps[] = {
        {1, 100, -1},     /* too young to tell */
        {240, 2400, 100}, /* the mean */
        {242, 4840, 50},  /* still the mean: two hours are no pace */
        {250, 12400, 1},  /* 1000 an hour lately */
        {300, 3000, 100}, /* lines have been dropped, and the samples are too old */
    };
    enum { FIRST = 1000 * DAY };
    SpaceLog log = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const double days =
            space_days_left(&log, (LedgerSpace){steps[i].used, 24000}, FIRST, FIRST + steps[i].hour * HOUR);
        assert_int_equal(isinf(days) ? -1 : (int)(days * 1.001), steps[i].days);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_volume_lasts_by_the_faster_of_the_mean_and_the_last_day)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
