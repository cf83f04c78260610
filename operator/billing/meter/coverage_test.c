#include "billing/meter/coverage.h"

#include "billing/meter/testing.h"

TEST(the_phase_and_its_cause_follow_from_the_steps)
{
    static const struct {
        Coverage coverage;
        bool needs_labels;
        const char *phase, *message;
    } cases[] = {
        {{"cccc", true, false}, true, "Billed", NULL},
        {{"cccc", true, true}, false, "Billed", NULL},
        {{"-u--", false, false}, false, "Billed", NULL},
        {{"cccc", true, true}, true, "Partial", "labels query gave nothing"},
        {{"-cu-", true, false}, false, "Partial", "00:00-00:15, 00:30-01:00 UTC"},
        {{"uuuu", true, false}, false, "Partial", "00:00-01:00 UTC"},
        {{"c-c-c-c-c-c-c-c-c-c-", true, false}, false, "Partial", "00:33-00:36 UTC and in 4 more gaps"},
        {{"----", true, false}, false, "NoData", "neither the coverage nor the usage"},
        {{"----", false, false}, false, "NoData", "meter.coverage"},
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
        const Coverage fresh = {cases[i].fresh, true, false}, stored = {cases[i].stored, true, false};
        if (coverage_includes(&fresh, &stored) != cases[i].includes)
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
