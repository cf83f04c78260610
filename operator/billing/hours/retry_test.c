#include "billing/hours/retry.h"

#include "billing/meter/testing.h"

static const Timing TIMING = {
    .settle_delay = 5 * MINUTE, .retry_interval = 5 * MINUTE, .late_data_window = DAY, .give_up_after = 14 * DAY};

TEST(an_hour_is_due_once_it_has_settled)
{
    assert_int_equal(retry_due_at(&(Hour){.id.start = AT(0), .next_try = AT(1)}, &TIMING), AT(1) + 5 * MINUTE);
    assert_int_equal(retry_due_at(&(Hour){.id.start = AT(0), .next_try = AT(3)}, &TIMING), AT(3));
}

TEST(tries_go_on_until_the_time_is_up)
{
    static const struct {
        Phase phase;
        bool failed;
        int64_t now, next_try;
    } cases[] = {
        {PHASE_BILLED, false, AT(2), NEVER},
        {PHASE_BILLED, true, AT(2), AT(2) + 5 * MINUTE}, /* a correction that could not measure */
        {PHASE_PARTIAL, false, AT(24), AT(24) + 5 * MINUTE},
        {PHASE_NO_DATA, false, AT(25) - 1, AT(25)},
        {PHASE_PARTIAL, false, AT(25), NEVER},
        {PHASE_FAILED, true, AT(337) - 1, AT(337)},
        {PHASE_FAILED, true, AT(337), NEVER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Hour hour = {.id.start = AT(0), .phase = cases[i].phase, .first_try = AT(1), .tries = 9};
        retry_count(&hour, cases[i].failed, &TIMING, cases[i].now);
        assert_int_equal(hour.next_try, cases[i].next_try);
    }
}

TEST(an_old_hour_backs_off_by_doubling)
{
    static const int64_t minutes[] = {5, 10, 20, 40, 80, 160, 320, 360, 360};
    Hour hour = {.id.start = AT(0), .phase = PHASE_FAILED, .next_try = AT(500)};
    for (size_t i = 0; i < COUNT_OF(minutes); i++) {
        int64_t now = hour.next_try;
        retry_count(&hour, true, &TIMING, now);
        assert_int_equal(hour.next_try - now, minutes[i] * MINUTE);
        assert_int_equal(hour.first_try, AT(500));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_is_due_once_it_has_settled),
        cmocka_unit_test(tries_go_on_until_the_time_is_up),
        cmocka_unit_test(an_old_hour_backs_off_by_doubling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
