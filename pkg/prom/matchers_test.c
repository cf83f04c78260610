#include "prom/matchers.h"

#include "base/testing.h"

TEST(every_form_of_selector_gets_the_matchers)
{
    static const char *const cases[][2] = {
        {"a", "a{c='e'}"},
        {"a{}", "a{c='e'}"},
        {"a { l = '}' }", "a {c='e',  l = '}' }"},
        {"{__name__=~'a|b'}", "{c='e', __name__=~'a|b'}"},
        {"{'a.b'} + {job='x'}", "{c='e', 'a.b'} + {c='e', job='x'}"},
        {"rate(a[5m] offset 1h)", "rate(a{c='e'}[5m] offset 1h)"},
        {"max_over_time((a:b)[1h:1m]) @ end()", "max_over_time((a:b{c='e'})[1h:1m]) @ end()"},
        {"sum by (l) (a) / on (l) group_left (m) b", "sum by (l) (a{c='e'}) / on (l) group_left (m) b{c='e'}"},
        {"a * ignoring (l) group_right b or count", "a{c='e'} * ignoring (l) group_right b{c='e'} or count{c='e'}"},
        {"label_replace(a, 'l', '{a}', \"\\\"{\", `{`)", "label_replace(a{c='e'}, 'l', '{a}', \"\\\"{\", `{`)"},
        {"a # b{\n{l='v'}", "a # b{\n{c='e', l='v'}"},
        {"a{or='v' or m='w'}", "a{c='e', or='v' or c='e',  m='w'}"},
        {"a default 0 if f(b) keep_metric_names or offset",
         "a{c='e'} default 0 if f(b{c='e'}) keep_metric_names or offset{c='e'}"},
        {"sum(a) by (l) or limit", "sum(a{c='e'}) by (l) or limit{c='e'}"},
        {"vector(1) > bool Inf", "vector(1) > bool Inf"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer out = {0};
        promql_restrict(cases[i][0], "c='e'", &out);
        assert_case(cases[i][0], buffer_text(&out), cases[i][1]);
    }
}

TEST(matchers_are_read_as_people_write_them)
{
    static const char *const cases[][2] = {
        {"cluster=\"east\"", "cluster=\"east\""},
        {" { cluster = 'east' ,region!~`a|b`, }\n", "cluster='east', region!~`a|b`"},
        {"\"k8s.cluster\"=\"a,b\" # ours", "\"k8s.cluster\"=\"a,b\""},
        {" ", ""},
        {"{}", ""},
    };
    AUTO(arena_done) Arena arena = {0};
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], matchers_normalise(cases[i][0], &arena, &error), cases[i][1]);
}

TEST(anything_else_is_refused_at_its_place)
{
    static const char *const cases[][2] = {
        {"cluster=east", "found: cluster=east"},
        {"cluster=“east”", "straight quotes"},
        {"a=='b'", "found: a=='b'"},
        {"a='b' c='d'", "found: c='d'"},
        {"a='b'} or x{", "found: } or x{"},
        {"{a='b'", "closing brace"},
        {"up{a='b'}", "found: up{a='b'}"},
        {"__name__='up'", "names a metric"},
        {"'east'", "names a metric"},
        {"a='b", "found: a='b"},
    };
    AUTO(arena_done) Arena arena = {0};
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(matchers_normalise(cases[i][0], &arena, &error) ? 0 : -1, &error, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_selector_gets_the_matchers),
        cmocka_unit_test(matchers_are_read_as_people_write_them),
        cmocka_unit_test(anything_else_is_refused_at_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
