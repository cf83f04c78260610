#include "prom/promql.h"

#include "base/arena.h"
#include "base/testing.h"
#include "prom/expand.h"

static Pair RECORDS[] = {{"r", "a + b"},
                         {"chain", "2 * r"},
                         {"self", "self + 1"},
                         {"ping", "pong"},
                         {"pong", "ping"},
                         {"number", "1e3 * 2"},
                         {"clock", "time() - scalar(sum(a))"},
                         {"noted", "a # why"},
                         {"selector", "{job='x'}"}};
static const Pairs records = {.items = RECORDS, .count = COUNT_OF(RECORDS)};

TEST(a_record_is_written_out_where_that_selects_the_same)
{
    static const char *const cases[][2] = {
        {"r / r", "(a + b) / (a + b)"},
        {"r{ }", "(a + b)"},
        {"sum by (r) (r)", "sum by (r) ((a + b))"},
        {"SUM(r) WITHOUT (r)", "SUM((a + b)) WITHOUT (r)"},
        {"x > bool r unless r", "x > bool (a + b) unless (a + b)"},
        {"x * on (r) group_left (r) r", "x * on (r) group_left (r) (a + b)"},
        {"x * ignoring (r) group_right r", "x * ignoring (r) group_right () (a + b)"},
        {"x{l='#}'} + r # r", "x{l='#}'} + (a + b) # r"},
        {"f(`\\`, r)", "f(`\\`, (a + b))"},
        {"max_over_time((r)[5m:1m])", "max_over_time(((a + b))[5m:1m])"},
        {"chain", "(2 * (a + b))"},
        {"self", "(self + 1)"},
        {"ping", "((ping))"},
        {"number", "vector(1e3 * 2)"},
        {"clock", "vector(time() - scalar(sum(a)))"},
        {"selector", "({job='x'})"},
        {"r{l='v'}", "((a + b) and on (l) label_replace(vector(1), \"l\", 'v', \"\", \"\"))"},
        {"r{'l.m'!='', n!~`x`,} + 1",
         "label_replace(label_replace(((a + b) unless on ('l.m') label_replace(vector(1), 'l.m', '', \"\", \"\")), "
         "\"slark_match\", \"1\", \"n\", `x`) unless on (slark_match) label_replace(vector(1), \"slark_match\", \"1\", "
         "\"\", \"\"), \"slark_match\", \"\", \"\", \"\") + 1"},
        {"noted + 1", "(a # why\n) + 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer out = {0};
        Error error;
        assert_ok(promql_expand(cases[i][0], &records, &out, &error), &error);
        assert_string_equal(buffer_text(&out), cases[i][1]);
    }
}

TEST(any_other_use_of_its_name_is_left)
{
    static const char *const cases[] = {"r{l='v'}[5m]",
                                        "r{l='$1'}",
                                        "r{__name__='r'}",
                                        "r{l='v' or m='w'}",
                                        "rate(r[5m])",
                                        "r{} [5m]",
                                        "r offset 1h",
                                        "r # c\n OFFSET 1h",
                                        "r @ 100",
                                        "f(\"\\\" r\", 'r', `r`)",
                                        "x{r='r'}",
                                        "{__name__='r'}",
                                        "r(x)",
                                        "rr + r:r + r_ + R",
                                        "x # r",
                                        ""};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer out = {0};
        Error error;
        assert_ok(promql_expand(cases[i], &records, &out, &error), &error);
        assert_string_equal(buffer_text(&out), cases[i]);
    }
}

static int list_name(void *context, const PromqlMetric *metric, Error *error)
{
    (void)error;
    buffer_separate(context, " ");
    buffer_add(context, metric->name);
    return 0;
}

TEST(keywords_and_numbers_are_not_metrics)
{
    AUTO(buffer_done) Buffer names = {0};
    Error error;
    const char *query = "topk by (l) (3, a:b offset 5m) and on (l) c > bool Inf or 0x1F * 1.5e3 atan2 NaN + count";
    assert_ok(promql_metrics(query, list_name, &names, &error), &error);
    assert_string_equal(buffer_text(&names), "a:b c count");
}

TEST(needs_follow_chains_and_end_at_cycles)
{
    AUTO(array_done) Pairs needed = {0};
    AUTO(buffer_done) Buffer names = {0};
    promql_needs("chain + chain + ping + self[5m]", &records, &needed);
    pairs_sort(&needed);
    ARRAY_FOREACH (record, &needed)
        buffer_printf(&names, "%s ", record->name);
    assert_string_equal(buffer_text(&names), "chain ping pong r self ");
}

TEST(a_pattern_needs_the_records_that_it_matches_and_no_others)
{
    static Pair some[] = {{"held_a", "1"}, {"held_b", "1"}, {"other", "1"}};
    static const Pair cases[] = {
        {"{__name__=~'held_(a|c)|x_(a|other|b)'}", "held_a "},
        {"{__name__=~'held_.*'}", "held_a held_b "},
        {"{__name__=~'.*_[b-z]|other'}", "held_b other "},
        {"{__name__=~'eld_.+'}", ""},
        {"{__name__=~`held_\\w+`}", "held_a held_b "},
        {"{__name__=~`raw_\\w+`}", ""},
        {"{__name__=~`raw_\\w+|^others?$`}", "other "},
        {"{__name__=~'(?:held|kept)_.*'}", "held_a held_b "},
        {"{__name__=~'(?i)OTHER'}", "held_a held_b other "},
        {"{__name__=~'held_.*', __name__!='held_a'}", "held_b "},
        {"{__name__!='', __name__=~'raw.*'}", ""},
        {"{__name__!~'held_.*', job='a'}", "other "},
        {"{__name__!='other', job='a'}", "held_a held_b "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(array_done) Pairs needed = {0};
        AUTO(buffer_done) Buffer names = {0};
        promql_needs(cases[i].name, &(Pairs){some, .count = COUNT_OF(some)}, &needed);
        ARRAY_FOREACH (record, &needed)
            buffer_printf(&names, "%s ", record->name);
        assert_string_equal(buffer_text(&names), cases[i].value);
    }
}

TEST(a_query_that_doubles_at_each_level_is_refused)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Pairs doubling = {0};
    AUTO(buffer_done) Buffer out = {0};
    Error error;
    for (int i = 0; i < 60; i++)
        *ARRAY_PUSH(&doubling) =
            (Pair){arena_printf(&arena, "r%d", i), arena_printf(&arena, "r%d + r%d", i + 1, i + 1)};
    assert_ok(promql_expand("r50", &doubling, &out, &error), &error);
    assert_fails(promql_expand("r0", &doubling, &out, &error), &error, "256 KiB");
    assert_int_equal(error.kind, ERROR_TOO_LARGE);
}

TEST(a_check_names_the_place)
{
    static const char *const cases[][2] = {
        {" # nothing", "empty"},
        {"sum(a", "( at line 1, column 4 is never closed"},
        {"a +\n b)", ") at line 2, column 3 closes nothing"},
        {"(a]", "] at line 1, column 3 closes nothing"},
        {"a{l=\"v\\", "\" at line 1, column 5 is never closed"},
    };
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(promql_check(cases[i][0], &error), &error, cases[i][1]);
    assert_ok(promql_check("f(a{l=')'}[5m], `\n(`) # (", &error), &error);
}

TEST(ranges_and_offsets_add_up_to_the_reach)
{
    assert_int_equal(promql_reach("a{l='[5m]'} + b"), 0);
    assert_int_equal(promql_reach("max_over_time(rate(a[90s] offset 1m)[1h:1m] offset 1d)"), 90 + 60 + 3600 + 86400);
    assert_int_equal(promql_reach("a[300] offset 1.5h"), 300 + 5400);
    assert_int_equal(promql_reach("a[1y] offset 1m500ms"), 365 * 86400 + 61);
}

TEST(a_duration_has_each_unit_once_and_the_largest_first)
{
    static const char *const taken[] = {"90s", "1m30s", "1m0s", "060s", "1w2d3h4m5s1000ms", "1m1000ms", "1y"};
    static const char *const refused[] = {"30s1m", "1m1m", "1000ms1s", "1.5m", "60", "m", "1m30", "1mm", "1m ", ""};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        assert_true(promql_is_duration(taken[i]));
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(promql_is_duration(refused[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_is_written_out_where_that_selects_the_same),
        cmocka_unit_test(any_other_use_of_its_name_is_left),
        cmocka_unit_test(keywords_and_numbers_are_not_metrics),
        cmocka_unit_test(needs_follow_chains_and_end_at_cycles),
        cmocka_unit_test(a_pattern_needs_the_records_that_it_matches_and_no_others),
        cmocka_unit_test(a_query_that_doubles_at_each_level_is_refused),
        cmocka_unit_test(a_check_names_the_place),
        cmocka_unit_test(ranges_and_offsets_add_up_to_the_reach),
        cmocka_unit_test(a_duration_has_each_unit_once_and_the_largest_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
