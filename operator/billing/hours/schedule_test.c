#include "billing/hours/schedule.h"

#include "billing/meter/testing.h"

TEST(the_newest_go_first_then_backlog_and_retries_take_turns)
{
    AUTO(schedule_done) Schedule schedule = {0};
    static const int fresh[] = {2, 98, 1, 99, 76, 75}, expected[] = {99, 98, 76, 1, 51, 2, 50, 75};
    for (size_t i = 0; i < COUNT_OF(fresh); i++)
        schedule_add(&schedule, &(Hour){.id = {AT(fresh[i]), "east", "a"}}, AT(100));
    schedule_add(&schedule, &(Hour){.id = {AT(50), "east", "a"}, .tries = 1, .next_try = AT(99)}, AT(100));
    schedule_add(&schedule, &(Hour){.id = {AT(51), "east", "a"}, .tries = 1, .next_try = AT(98)}, AT(100));
    schedule_sort(&schedule);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        HourId id = {0};
        assert_false(schedule_idle(&schedule));
        assert_non_null(schedule_take(&schedule, 0, &id));
        assert_int_equal(id.start, AT(expected[i]));
    }
    assert_true(schedule_idle(&schedule));
}

TEST(a_run_is_the_due_hours_that_adjoin_the_one_taken)
{
    AUTO(schedule_done) Schedule schedule = {0};
    static const int due[] = {1, 2, 3, 5, 74, 75, 76, 77};
    static const struct {
        int first, stride, count;
    } expected[] = {{77, -1, 4}, {76, -1, 3}, {1, 1, 3}, {75, -1, 2}, {2, 1, 2}, {3, -1, 1}};
    for (size_t i = 0; i < COUNT_OF(due); i++)
        schedule_add(&schedule, &(Hour){.id = {AT(due[i]), "east", "a"}, .tries = due[i] == 75}, AT(100));
    schedule_sort(&schedule);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        HourId id = {0};
        const Lane *lane = schedule_take(&schedule, 0, &id);
        HourRun run = schedule_run(lane, id.start);
        assert_int_equal(run.first, AT(expected[i].first));
        assert_int_equal(run.stride, expected[i].stride * HOUR);
        assert_int_equal(run.count, expected[i].count);
    }
}

static int start_all(Schedule *schedule, int64_t monotonic)
{
    int started = 0;
    HourId id;
    for (Lane *lane; (lane = schedule_take(schedule, monotonic, &id)); started++)
        lane->job = schedule;
    return started;
}

TEST(a_job_that_hangs_holds_up_only_its_lane)
{
    AUTO(schedule_done) Schedule schedule = {0};
    static const HourId ids[] = {
        {AT(0), "east", "a"}, {AT(1), "east", "a"}, {AT(0), "east", "b"}, {AT(0), "east", "c"}, {AT(0), "west", "a"}};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        schedule_add(&schedule, &(Hour){.id = ids[i]}, AT(2));
    schedule_sort(&schedule);
    assert_int_equal(start_all(&schedule, 0), SCHEDULE_PARALLEL + 1);
    assert_int_equal(start_all(&schedule, SCHEDULE_SLOW_MS - 1), 0);
    assert_int_equal(start_all(&schedule, SCHEDULE_SLOW_MS + 1), 1);
    assert_int_equal(schedule_waiting(&schedule, QUEUE_RECENT), 1);
    schedule_clear(&schedule);
    assert_false(schedule_idle(&schedule));
}

TEST(a_lane_goes_once_it_has_no_job_and_nothing_due)
{
    AUTO(schedule_done) Schedule schedule = {0};
    schedule_add(&schedule, &(Hour){.id = {AT(0), "east", "busy"}}, AT(2));
    assert_int_equal(start_all(&schedule, 0), 1);
    schedule_add(&schedule, &(Hour){.id = {AT(0), "east", "gone"}}, AT(2));

    schedule_clear(&schedule);
    schedule_add(&schedule, &(Hour){.id = {AT(0), "east", "due"}}, AT(2));
    schedule_sort(&schedule);

    assert_int_equal(map_count(&schedule.lanes), 2);
    assert_int_equal(start_all(&schedule, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_go_first_then_backlog_and_retries_take_turns),
        cmocka_unit_test(a_run_is_the_due_hours_that_adjoin_the_one_taken),
        cmocka_unit_test(a_job_that_hangs_holds_up_only_its_lane),
        cmocka_unit_test(a_lane_goes_once_it_has_no_job_and_nothing_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
