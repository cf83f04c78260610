#include "health/probes/pace.h"

#include "base/testing.h"

enum { BEAT = 600000, NOW = BEAT + 2000, LONGEST = 300000 };

TEST(a_routine_look_is_on_the_first_beat_after_the_rest)
{
    static const struct {
        LookOutcome outcome;
        int64_t longest, due;
    } cases[] = {
        {{false, 0}, LONGEST, BEAT + 60000},      {{true, 0}, LONGEST, BEAT + 10000},
        {{true, 1000}, LONGEST, BEAT + 10000},    {{true, 2000}, LONGEST, BEAT + 20000},
        {{false, 2000}, LONGEST, BEAT + 60000},   {{true, 15000}, LONGEST, BEAT + 80000},
        {{false, 15000}, LONGEST, BEAT + 120000}, {{true, 100000}, LONGEST, BEAT + 130000},
        {{false, 0}, 5000, BEAT + 5000},          {{true, 15000}, 5000, BEAT + 10000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Pace pace = {0};
        pace_looked(&pace, cases[i].outcome, cases[i].longest, NOW);
        assert_int_equal(pace.due, cases[i].due);
    }
}

static int eager_looks(Pace *pace)
{
    int count = 0;
    for (; count < 100; count++) {
        pace_looking(pace);
        pace_looked(pace, (LookOutcome){.broken = true}, LONGEST, NOW);
        if (pace->due != BEAT + 10000)
            break;
    }
    return count;
}

TEST(a_fault_is_watched_closely_for_a_while_and_again_after_any_change)
{
    Pace pace = {0};
    assert_int_equal(eager_looks(&pace), 30);
    assert_int_equal(eager_looks(&pace), 0);
    pace_looked(&pace, (LookOutcome){0}, LONGEST, NOW);
    assert_int_equal(eager_looks(&pace), 30);
    pace_item_edited(&pace, NOW);
    assert_int_equal(eager_looks(&pace), 30);
    pace_prices_edited(&pace, NOW);
    assert_int_equal(eager_looks(&pace), 30);
}

static void note(Pace *pace, char event, int64_t now)
{
    if (event == 'l')
        pace_looking(pace);
    else
        (event == 'i' ? pace_item_edited : event == 'c' ? pace_clusters_edited : pace_prices_edited)(pace, now);
}

TEST(only_an_edit_of_what_is_asked_cuts_the_rest_short)
{
    static const struct {
        int64_t cost;
        const char *events; /* edits of the item, clusters or prices, and looks that begin; 100 ms apart */
        int64_t after;
    } cases[] = {
        {0, "i", 0},        {0, "c", 1000},      {0, "p", 1000},      {0, "pp", 1000},      {0, "ip", 0},
        {0, "pi", 100},     {15000, "i", 0},     {15000, "c", 1000},  {15000, "p", 75000},  {15000, "ip", 0},
        {15000, "pi", 100}, {15000, "pc", 1100}, {15000, "cp", 1000}, {15000, "ilp", 1200},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Pace pace = {0};
        pace_looked(&pace, (LookOutcome){.cost = cases[i].cost}, LONGEST, NOW);
        int64_t now = NOW;
        for (const char *event = cases[i].events; *event; event++, now += 100)
            note(&pace, *event, now);
        assert_int_equal(pace.due, NOW + cases[i].after);
        assert_true(pace.edited);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_routine_look_is_on_the_first_beat_after_the_rest),
        cmocka_unit_test(a_fault_is_watched_closely_for_a_while_and_again_after_any_change),
        cmocka_unit_test(only_an_edit_of_what_is_asked_cuts_the_rest_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
