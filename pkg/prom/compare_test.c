#include "prom/compare.h"

#include "base/testing.h"

TEST(only_what_a_rewrite_would_change_counts)
{
    static const struct {
        const char *written, *printed;
        bool alike;
    } cases[] = {
        {"SUM(a{m='x', l=`y`}) BY (l) # why", "sum by (l) (a{l=\"y\",m=\"x\"})", true},
        {"a * 1073741824 + 0x10 - 1e-3", "a * 1.073741824e+09 + 16 - 0.001", true},
        {"rate(a[90s] offset 60m) @ 100", "rate(a[1m30s] offset 1h) @ 100.000", true},
        {"f(a[365d]) + f(b[1500ms] offset 90)", "f(a[1y]) + f(b[1s500ms] offset 1m30s)", true},
        {"f(a[300s:60s]) + f(b[1h :])", "f(a[5m:1m]) + f(b[1h:])", true},
        {"sum by () (a{}) / ignoring () b > Inf", "sum(a) / b > +Inf", true},
        {"a * on (l) group_left b", "a * on (l) group_left () b", true},
        {"a{\"l\"=~`\\d+\"`}", "a{l=~\"\\\\d+\\\"\"}", true},
        {"a{l='\\x41\\101\\u663e\t'}", "a{l=\"AA显\\t\"}", true},
        {"a * ignoring () group_left b offset 0s / 1_000", "a * b / 1000", true},
        {"{'a.b', c='d'}", "{__name__=\"a.b\",c=\"d\"}", true},
        {"a", "a{namespace=\"kube-system\"}", false},
        {"a{namespace!=\"kube-system\"}", "a{namespace=\"kube-system\"}", false},
        {"a{namespace=\"x\"}", "a{namespace=\"y\"}", false},
        {"f(a[1y])", "f(a[2y])", false},
        {"a * 2", "a * 3", false},
        {"a * 2", "a / 2", false},
        {"sum(a)", "max(a)", false},
        {"rate(a[1m])", "rate(a[5m])", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (promql_alike(cases[i].written, cases[i].printed) != cases[i].alike)
            fail_msg("%s and %s", cases[i].written, cases[i].printed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_a_rewrite_would_change_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
