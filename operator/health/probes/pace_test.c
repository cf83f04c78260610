#include "health/probes/pace.h"

#include "base/testing.h"

enum { BEAT = 600000, NOW = BEAT + 2000, LONGEST = 300000 };

TEST(a_routine_look_is_on_the_beat_unless_prometheus_needs_its_rest)
{
    static const struct {
        LookOutcome outcome;
        int64_t longest, due;
    } cases[] = {
        {{false, 0}, LONGEST, BEAT + 60000},      {{true, 0}, LONGEST, BEAT + 10000},
        {{true, 1000}, LONGEST, BEAT + 10000},    {{true, 2000}, LONGEST, NOW + 10000},
        {{false, 2000}, LONGEST, BEAT + 60000},   {{false, 15000}, LONGEST, NOW + 75000},
        {{true, 100000}, LONGEST, NOW + LONGEST}, {{false, 0}, 5000, BEAT + 5000},
        {{true, 15000}, 5000, NOW + 5000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Pace pace = {0};
        pace_looked(&pace, cases[i].outcome, cases[i].longest, NOW);
        assert_int_equal(pace.due, cases[i].due);
        assert_false(pace.edited);
    }
}

static int eager_looks(Pace *pace)
{
    int count = 0;
    for (; count < 100; count++) {
        *pace = (Pace){.eager_looks = pace->eager_looks};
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
    pace_model_edited(&pace, NOW);
    assert_int_equal(eager_looks(&pace), 30);
}

TEST(only_an_edit_of_the_item_cuts_the_rest_short)
{
    static const struct {
        int64_t cost;
        const char *edits; /* of the item or a model, 100 ms apart */
        int64_t after;
    } cases[] = {
        {0, "i", 0},     {0, "m", 1000},      {0, "mm", 1000},      {0, "im", 0},     {0, "mi", 100},
        {15000, "i", 0}, {15000, "m", 75000}, {15000, "mm", 75000}, {15000, "im", 0}, {15000, "mi", 100},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Pace pace = {0};
        pace_looked(&pace, (LookOutcome){.cost = cases[i].cost}, LONGEST, NOW);
        int64_t now = NOW;
        for (const char *edit = cases[i].edits; *edit; edit++, now += 100)
            (*edit == 'i' ? pace_item_edited : pace_model_edited)(&pace, now);
        assert_int_equal(pace.due, NOW + cases[i].after);
        assert_true(pace.edited);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_routine_look_is_on_the_beat_unless_prometheus_needs_its_rest),
        cmocka_unit_test(a_fault_is_watched_closely_for_a_while_and_again_after_any_change),
        cmocka_unit_test(only_an_edit_of_the_item_cuts_the_rest_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
