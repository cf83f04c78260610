#include "billing/meter/coverage.h"

#include "billing/meter/testing.h"

TEST(the_phase_and_its_cause_follow_from_the_steps)
{
    static const struct {
        Coverage coverage;
        bool needs_labels;
        const char *phase, *message;
    } cases[] = {
        {{"cccc", .checked = true}, true, "Billed", NULL},
        {{"cccc", true, .unlabelled = UNLABELLED_ALL}, false, "Billed", NULL},
        {{"-u--", .checked = false}, false, "Billed", NULL},
        {{"cccc", true, .unlabelled = UNLABELLED_ALL}, true, "Partial", "labels query gave nothing"},
        {{"bbbb", true, .unlabelled = UNLABELLED_SOME}, false, "Billed", NULL},
        {{"bbbb", true, .unlabelled = UNLABELLED_SOME}, true, "Partial", "nothing for some resources"},
        {{"bbbb", true, .missing = "node-7 is down"}, false, "Partial", "node-7 is down"},
        {{"----", true, .missing = "node-7 is down"}, false, "Partial", "node-7 is down; neither"},
        {{"-cu-", .checked = true}, false, "Partial", "00:00-00:15, 00:30-01:00 UTC"},
        {{"uuuu", .checked = true}, false, "Partial", "00:00-01:00 UTC"},
        {{"c-c-c-c-c-c-c-c-c-c-", .checked = true}, false, "Partial", "00:33-00:36 UTC and in 4 more gaps"},
        {{"----", .checked = true}, false, "NoData", "neither the coverage nor the usage"},
        {{"----", .checked = false}, false, "NoData", "meter.coverage"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer message = {0};
        assert_string_equal(phase_name(coverage_phase(&cases[i].coverage, cases[i].needs_labels)), cases[i].phase);
        coverage_explain(&cases[i].coverage, cases[i].needs_labels, AT(0), &message);
        if (cases[i].message)
            assert_contains(message.data, cases[i].message);
        else
            assert_int_equal(message.length, 0);
    }
}

TEST(a_measurement_must_see_all_that_the_stored_one_did)
{
    static const struct {
        const char *fresh, *stored;
        bool includes;
    } cases[] = {
        {"cccc", "cu--", true},  {"cu--", "cu--", true}, {"-ccc", "c---", false}, {"uccc", "c---", false},
        {"ccc-", "---u", false}, {"cc--", "c-", true},   {"c-cc", "c-", false},   {"-c", "---c", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Coverage fresh = {cases[i].fresh, .checked = true}, stored = {cases[i].stored, .checked = true};
        if (coverage_includes(&fresh, &stored, true) != cases[i].includes)
            fail_msg("%s after %s", fresh.steps, stored.steps);
    }
}

TEST(an_hour_is_billed_only_if_all_its_methods_are)
{
    static const Phase cases[][3] = {
        {PHASE_BILLED, PHASE_BILLED, PHASE_BILLED},
        {PHASE_BILLED, PHASE_NO_DATA, PHASE_PARTIAL},
        {PHASE_BILLED, PHASE_PENDING, PHASE_PENDING},
        {PHASE_PENDING, PHASE_FAILED, PHASE_FAILED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(phase_combine(cases[i][0], cases[i][1]), cases[i][2]);
        assert_int_equal(phase_combine(cases[i][1], cases[i][0]), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_phase_and_its_cause_follow_from_the_steps),
        cmocka_unit_test(a_measurement_must_see_all_that_the_stored_one_did),
        cmocka_unit_test(an_hour_is_billed_only_if_all_its_methods_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
