#include "billing/hours/schedule.h"

#include "billing/meter/testing.h"

TEST(the_newest_go_first_then_backlog_and_retries_take_turns)
{
    AUTO(agenda_done) Agenda agenda = {0};
    static const int fresh[] = {2, 98, 1, 99, 76, 75}, expected[] = {99, 98, 76, 1, 51, 2, 50, 75};
    for (size_t i = 0; i < COUNT_OF(fresh); i++)
        agenda_add(&agenda, &(Hour){.id = {AT(fresh[i]), "east", "a"}}, AT(100));
    agenda_add(&agenda, &(Hour){.id = {AT(50), "east", "a"}, .tries = 1, .next_try = AT(99)}, AT(100));
    agenda_add(&agenda, &(Hour){.id = {AT(51), "east", "a"}, .tries = 1, .next_try = AT(98)}, AT(100));
    agenda_sort(&agenda);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        HourId id = {0};
        assert_false(agenda_idle(&agenda));
        assert_non_null(agenda_take(&agenda, 0, &id));
        assert_int_equal(id.start, AT(expected[i]));
    }
    assert_true(agenda_idle(&agenda));
}

static int start_all(Agenda *agenda, int64_t monotonic)
{
    int started = 0;
    HourId id;
    for (Lane *lane; (lane = agenda_take(agenda, monotonic, &id)); started++)
        lane->job = agenda;
    return started;
}

TEST(a_job_that_hangs_holds_up_only_its_lane)
{
    AUTO(agenda_done) Agenda agenda = {0};
    static const HourId ids[] = {
        {AT(0), "east", "a"}, {AT(1), "east", "a"}, {AT(0), "east", "b"}, {AT(0), "east", "c"}, {AT(0), "west", "a"}};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        agenda_add(&agenda, &(Hour){.id = ids[i]}, AT(2));
    agenda_sort(&agenda);
    assert_int_equal(start_all(&agenda, 0), AGENDA_PARALLEL + 1);
    assert_int_equal(start_all(&agenda, AGENDA_SLOW_MS - 1), 0);
    assert_int_equal(start_all(&agenda, AGENDA_SLOW_MS + 1), 1);
    assert_int_equal(agenda_waiting(&agenda, QUEUE_RECENT), 1);
    agenda_clear(&agenda);
    assert_false(agenda_idle(&agenda));
}

TEST(a_lane_goes_once_it_has_no_job_and_nothing_due)
{
    AUTO(agenda_done) Agenda agenda = {0};
    agenda_add(&agenda, &(Hour){.id = {AT(0), "east", "busy"}}, AT(2));
    assert_int_equal(start_all(&agenda, 0), 1);
    agenda_add(&agenda, &(Hour){.id = {AT(0), "east", "gone"}}, AT(2));

    agenda_clear(&agenda);
    agenda_add(&agenda, &(Hour){.id = {AT(0), "east", "due"}}, AT(2));
    agenda_sort(&agenda);

    assert_int_equal(map_count(&agenda.lanes), 2);
    assert_int_equal(start_all(&agenda, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_go_first_then_backlog_and_retries_take_turns),
        cmocka_unit_test(a_job_that_hangs_holds_up_only_its_lane),
        cmocka_unit_test(a_lane_goes_once_it_has_no_job_and_nothing_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
