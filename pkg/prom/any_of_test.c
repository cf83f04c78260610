#include "prom/any_of.h"

#include "base/testing.h"

static void expect_spelling(const char *query, const char *spelt)
{
    AUTO(buffer_done) Buffer out = {0};
    Error error;
    assert_ok(promql_spell_any_of(query, &out, &error), &error);
    assert_string_equal(out.data, spelt ? spelt : query);
}

TEST(a_short_list_is_spelt_out_and_any_other_pattern_stays_one)
{
    static const struct {
        const char *pattern, *names;
    } cases[] = {
        {"a", "(a)"},
        {"x_(a|b)|y:c", "(x_a or x_b or y:c)"},
        {"(?:a|b)_(c|d(e|f))", "(a_c or a_de or a_df or b_c or b_de or b_df)"},
        {"as?(_total)?", "(as_total or as or a_total or a)"},
        {"a|a|(a)", "(a)"},
        {"(a|b)(c|d)(e|f)", "(ace or acf or ade or adf or bce or bcf or bde or bdf)"},
        {"(a|b)(c|d)(e|f)|g", NULL},
        {"a.*", NULL},
        {"a.b", NULL},
        {"a[bc]", NULL},
        {"(?i)a", NULL},
        {"a??", NULL},
        {"a\\\\|b", NULL},
        {"a|", NULL},
        {"", NULL},
        {"1a", NULL},
        {"a|nan", NULL},
        {"(a", NULL},
        {"a)", NULL},
        {"(?:", NULL},
        {"(((((((((((((((((a)))))))))))))))))", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer query = {0};
        AUTO(buffer_done) Buffer matcher = {0};
        buffer_printf(&query, "any_of(\"%s\")", cases[i].pattern);
        buffer_printf(&matcher, "{__name__=~\"%s\"}", cases[i].pattern);
        expect_spelling(query.data, cases[i].names ? cases[i].names : matcher.data);
    }
}

TEST(matchers_ranges_and_offsets_go_with_each_name)
{
    static const struct {
        const char *query, *spelt;
    } cases[] = {
        {"sum(any_of('a|b') {x='}', # why\n y!=''}) / 2", "sum((a{x='}', y!=''} or b{x='}', y!=''})) / 2"},
        {"any_of('a|b'){} offset -1m > any_of('c')", "(a offset -1m or b offset -1m) > (c)"},
        {"last_over_time(any_of('a|b')[1h] offset 1m) and c",
         "(last_over_time(a[1h] offset 1m) or last_over_time(b[1h] offset 1m)) and c"},
        {"last_over_time(any_of('a.*'){x='y'}[1h])", "last_over_time({__name__=~'a.*', x='y'}[1h])"},
        {"c * on (x) group_left any_of('a|b')", "c * on (x) group_left () (a or b)"},
        {"any_of{x='any_of(a)'} # any_of(", NULL},
        {"last_over_time({__name__=~'a|b'}[1h])", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_spelling(cases[i].query, cases[i].spelt);
}

TEST(a_misshapen_one_is_refused)
{
    static const struct {
        const char *query, *cause;
    } cases[] = {
        {"any_of(a|b)", "one pattern in quotes"},
        {"any_of('a', 'b')", "one pattern in quotes"},
        {"any_of('a'){x}", "in its braces: x}"},
        {"rate(any_of('a')[5m])", "a range only as in"},
        {"last_over_time(any_of('a'))", "a range only as in"},
        {"last_over_time(any_of('a')[5m] @ 1)", "a range only as in"},
        {"last_over_time(any_of('a')[", "a range only as in"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer out = {0};
        Error error;
        assert_fails(promql_spell_any_of(cases[i].query, &out, &error), &error, cases[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_list_is_spelt_out_and_any_other_pattern_stays_one),
        cmocka_unit_test(matchers_ranges_and_offsets_go_with_each_name),
        cmocka_unit_test(a_misshapen_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
