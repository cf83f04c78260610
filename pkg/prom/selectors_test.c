#include "prom/selectors.h"

#include "base/buffer.h"
#include "base/testing.h"

TEST(selectors_are_taken_apart_however_they_are_written)
{
    /* Each selector, then each matcher's label with a + if it names values. */
    static const char *const cases[][2] = {
        {"sum by (a) (x) / y{}", "x;y;"},
        {"rate(x{a=\"1\",b!~'2',}[5m])", "x{a=\"1\", b!~'2'} a+ b;"},
        {"x { # why\n a =~ \"},\\\"\" , b=\"\" }", "x{a =~ \"},\\\"\", b=\"\"} a+ b;"},
        {"x{\"a.b\"=`\\`}", "x{\"a.b\"=`\\`} a.b+;"},
        {"x{a=", "x;"},
        {"f({a='1', __name__=~'x|y'}, '{') or z or {__name__='w'} or {a='2'}",
         "{__name__=~'x|y', a='1'} a+;z;{__name__='w'};"},
        {"vector(1)", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(buffer_done) Buffer seen = {0};
        Selectors selectors = selectors_of(cases[i][0], &arena);
        ARRAY_FOREACH (selector, &selectors) {
            buffer_add(&seen, selector_text(selector, selector->matchers.count, &arena));
            ARRAY_FOREACH (matcher, &selector->matchers)
                buffer_printf(&seen, " %s%s", matcher->label, matcher_names_values(matcher) ? "+" : "");
            buffer_add_char(&seen, ';');
        }
        assert_string_equal(buffer_text(&seen), cases[i][1]);
    }
}

TEST(the_right_side_of_unless_is_negated)
{
    static const char *const cases[][2] = {
        {"a unless b", "b"},
        {"a UNLESS on (x, y) f(b or c, d) * e and g", "bcde"},
        {"(a unless b) * c or d unless {__name__='e'} or f", "be"},
        {"f(a unless b, c)", "b"},
        {"a unless (b unless c) unless d", "bccd"},
        {"a{unless='unless'} * on (unless) b", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(buffer_done) Buffer seen = {0};
        Selectors selectors = selectors_of(cases[i][0], &arena);
        ARRAY_FOREACH (selector, &selectors)
            for (int n = selector_negations(selector, cases[i][0]); n > 0; n--)
                buffer_add(&seen, selector->names.items[0]);
        assert_string_equal(buffer_text(&seen), cases[i][1]);
    }
}

TEST(a_selector_tells_the_names_that_it_spells_out)
{
    /* A * stands for names that cannot be told. */
    static const char *const cases[][2] = {
        {"x{a='y'}", "x"},
        {"{'a.b', c='d'}", "a.b"},
        {"{'__name__' = 'x'}", "x"},
        {"{__name__=~'x|y'}", "x y"},
        {"{__name__=~'(x|y)'}", "x y"},
        {"{__name__=~'x|y.*'}", "x *"},
        {"{__name__=~'v_(x|y|z)'}", "v_x v_y v_z"},
        {"{__name__=~'v_(x.|y)|[a|b|c]|d\\\\|e|f+|w'}", "v_y w *"},
        {"{__name__=~'(a|b)(a|b)(a|b)(a|b)(a|b)(a|b)(a|b)(a|b)(a|b)(a|b)'}", "*"},
        {"{__name__!='x', a='b'}", "*"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(buffer_done) Buffer seen = {0};
        Selectors selectors = selectors_of(cases[i][0], &arena);
        assert_int_equal(selectors.count, 1);
        ARRAY_FOREACH (name, &selectors.items->names)
            buffer_printf(&seen, " %s", *name);
        buffer_add(&seen, selectors.items->open ? " *" : "");
        assert_string_equal(buffer_text(&seen) + 1, cases[i][1]);
    }
}

TEST(a_selector_tells_its_range_and_the_function_that_takes_it)
{
    static const struct {
        const char *query, *function;
        int64_t range;
    } cases[] = {
        {"sum by (a) (rate(x{b='[1m]'} [ 1m30s ] offset 1h))", "rate", 90},
        {"y and count_over_time (({__name__=~'x|y'}[1h]))", "count_over_time", 3600},
        {"quantile_over_time(0.5, x[5m])", "quantile_over_time", 300},
        {"x[5m]", "", 300},
        {"rate(x[300])", "rate", 300},
        {"rate(y[5m]) * x", "", 0},
        {"max_over_time(x[1h:1m])", "", 0},
        {"max_over_time(x[1h :])", "", 0},
        {"rate(x[", "", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        Selectors selectors = selectors_of(cases[i].query, &arena);
        const Selector *last = &selectors.items[selectors.count - 1];
        assert_int_equal(last->range, cases[i].range);
        assert_string_equal(last->function, cases[i].function);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(selectors_are_taken_apart_however_they_are_written),
                                       cmocka_unit_test(the_right_side_of_unless_is_negated),
                                       cmocka_unit_test(a_selector_tells_the_names_that_it_spells_out),
                                       cmocka_unit_test(a_selector_tells_its_range_and_the_function_that_takes_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
