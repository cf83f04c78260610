#include "billing/meter/gaps.h"

#include "billing/meter/coverage.h"
#include "billing/meter/testing.h"

TEST(gaps_give_their_minutes_and_their_first_series)
{
    static const struct {
        const char *series[6], *missing;
    } cases[] = {
        {{NULL}, NULL},
        {{"node=n7 _ 1 1 _"}, "for 00:15-00:45 UTC, so only what was seen is billed: meter.gaps gives {node=\"n7\"}"},
        {{"__name__=lost pod=p ns=a 0", "pod=q _ _ _ NaN"}, "00:00-00:15, 00:45-01:00 UTC"},
        {{"__name__=lost pod=p ns=a 1", "pod=p ns=a _ 1", "pod=q 1"}, "gives {pod=\"p\", ns=\"a\"} {pod=\"q\"}"},
        {{"n=1 1", "n=2 1", "n=3 1", "n=4 1", "n=5 _ 1"}, "00:00-00:30 UTC"},
        {{"n=1 1", "n=2 1", "n=3 1", "n=4 1", "n=5 1"}, "{n=\"4\"} and more"},
        {{"1"}, "a series without labels"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(answered_done) Answered gaps = answered_new(AT(0), AT(1), HOUR / 4);
        AUTO(buffer_done) Buffer missing = {0};
        for (const char *const *words = cases[i].series; *words; words++) {
            AUTO(prom_series_done) PromSeries series = testing_series(*words, &arena);
            answered_add(&gaps, &series);
        }
        gaps_describe(&gaps, &missing);
        if (cases[i].missing)
            assert_contains(missing.data, cases[i].missing);
        else
            assert_null(missing.data);
    }
}

static Answered between(int first_minute, int end_minute)
{
    Answered answered = answered_new(AT(0) - RECORDING_LAG, AT(1), MINUTE);
    for (int minute = first_minute; minute < end_minute; minute++)
        answered_add(&answered, &(PromSeries){.points = {&(PromPoint){AT(0) + (minute + 1) * MINUTE, "1"}, 1, 0}});
    return answered;
}

TEST(a_record_is_missed_unless_its_rule_only_lagged)
{
    static const struct {
        const char *name;
        int expression[2], recorded[2];
        const char *minutes;
    } cases[] = {
        {"recorded throughout", {0, 60}, {0, 60}, NULL},
        {"nothing to record", {0, 0}, {0, 0}, NULL},
        {"a series appears", {20, 60}, {22, 60}, NULL},
        {"in the last minute", {59, 60}, {0, 0}, NULL},
        {"in the first minute", {0, 60}, {1, 60}, NULL},
        {"before the rule", {-2, 60}, {0, 0}, "00:00-01:00"},
        {"the rule begins", {-2, 60}, {1, 60}, "00:00-00:01"},
        {"too late for a lag", {20, 60}, {23, 60}, "00:20-00:23"},
        {"a short series is never recorded", {20, 21}, {0, 0}, "00:20-00:21"},
        {"the rule stops", {0, 60}, {0, 59}, "00:59-01:00"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(answered_done) Answered expression = between(cases[i].expression[0], cases[i].expression[1]);
        AUTO(answered_done) Answered recorded = between(cases[i].recorded[0], cases[i].recorded[1]);
        AUTO(buffer_done) Buffer missing = {0};
        gaps_describe_unrecorded("r", &expression, &recorded, &missing);
        if (cases[i].minutes)
            assert_contains(missing.data, cases[i].minutes);
        else
            assert_case(cases[i].name, buffer_text(&missing), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_give_their_minutes_and_their_first_series),
        cmocka_unit_test(a_record_is_missed_unless_its_rule_only_lagged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
