#include "diagnose/selectors.h"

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
                buffer_printf(&seen, " %s%s", matcher->label, matcher->names_values ? "+" : "");
            buffer_add_char(&seen, ';');
        }
        assert_string_equal(buffer_text(&seen), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(selectors_are_taken_apart_however_they_are_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
