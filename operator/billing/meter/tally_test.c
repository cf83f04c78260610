#include "billing/meter/tally.h"

#include "billing/meter/testing.h"

#define POD "pod=a ns=n "

/* Each series begins with the letter of its query: usage, labels or coverage. */
typedef const char *const Replies[4];

static int measure(Combine combine, Replies replies, Usage *usage, Error *error)
{
    const Recipe recipe = {.usage = {"u", {"pod", "ns", "cluster", "project"}},
                           .labels = {"l", {"pod", "ns", "", ""}},
                           .coverage = "c",
                           .combine = combine,
                           .step = HOUR / 4};
    AUTO(arena_done) Arena arena = {0};
    AUTO(tally_freep) Tally *tally = tally_new(&recipe, "east", AT(0));
    for (size_t i = 0; i < 4 && replies[i]; i++) {
        AUTO(prom_series_done) PromSeries series = testing_series(replies[i] + 2, &arena);
        if (*replies[i] == 'c')
            tally_add_coverage(tally, &series);
        else if ((*replies[i] == 'u' ? tally_add_usage : tally_add_labels)(tally, &series, error) < 0)
            return -1;
    }
    return tally_finish(tally, usage, NULL, error);
}

TEST(series_become_resources)
{
    static const struct {
        Combine combine;
        Replies replies;
        const char *resources; /* project/namespace/name, labels, sum/points */
        const char *steps, *note;
    } cases[] = {
        {COMBINE_MAX, {"u " POD "1 5 _ _", "u " POD "2 3 4 _"}, "/n/a {} 11/3;", "uuu-", ""},
        {COMBINE_SUM, {"u " POD "1 5 _ 1", "u " POD "2 3 4 NaN"}, "/n/a {} 16/4;", "uuuu", "1 NaN"},
        {COMBINE_MAX, {"u " POD "0.1 0.2 1e-1 0"}, "/n/a {} 0.4/4;", "uuuu", ""},
        {COMBINE_MAX, {"u " POD "NaN +Inf -1 2"}, "/n/a {} 2/1;", "---u", "3 NaN"},
        {COMBINE_MAX, {"u " POD "-Inf"}, "", "----", "1 NaN"},
        {COMBINE_MAX,
         {"u pod=a 1", "u " POD "2"},
         "/__unattributed__/a {} 1/1;/n/a {} 2/1;",
         "u---",
         "1 of 2 resources have no label \"ns\""},
        {COMBINE_MAX, {"u " POD "cluster=east 1", "u " POD "cluster=west 9 9"}, "/n/a {} 1/1;", "u---", ""},
        {COMBINE_MAX, {"u " POD "cluster=west 1", "c cluster=west 1"}, "", "----", "clusters seen are \"west\""},
        {COMBINE_MAX, {"c 1 _ 1 _", "u " POD "1 1"}, "/n/a {} 2/2;", "buc-", ""},
        {COMBINE_MAX, {"l " POD "label_m=x 1", "u " POD "project=p 3"}, "p/n/a {\"m\":\"x\"} 3/1;", "u---", ""},
        {COMBINE_MAX, {"u " POD "3", "l pod=a ns=other label_m=x 1"}, "/n/a {} 3/1;", "u---", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(usage_done) Usage usage = {0};
        AUTO(buffer_done) Buffer text = {0};
        Error error;
        assert_ok(measure(cases[i].combine, cases[i].replies, &usage, &error), &error);
        usage_sort(&usage);
        ARRAY_FOREACH (each, &usage.resources)
            buffer_printf(&text, "%s/%s/%s %s %s/%d;", each->account.project, each->account.namespace, each->name,
                          each->account.labels, decimal_format(each->sum).text, (int)each->points);
        assert_string_equal(buffer_text(&text), cases[i].resources);
        assert_string_equal(usage.coverage.steps, cases[i].steps);
        if (*cases[i].note)
            assert_contains(usage.note, cases[i].note);
        else
            assert_string_equal(usage.note, "");
    }
}

TEST(a_series_that_cannot_be_billed_fails_the_hour)
{
    static const char *const cases[][2] = {
        {"u exported_pod=a ns=n 1", "no label \"pod\" for mappers.name; it has exported_pod, ns"},
        {"u " POD "1e20", "1e20 or more"},
        {"u " POD "9e19 9e19", "resource a"},
        {"u " POD "many", "not a number"},
        {"u pod=\xFF 1", "not UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(usage_done) Usage usage = {0};
        Error error;
        assert_fails(measure(COMBINE_MAX, (Replies){cases[i][0]}, &usage, &error), &error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(series_become_resources),
        cmocka_unit_test(a_series_that_cannot_be_billed_fails_the_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
