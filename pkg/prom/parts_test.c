#include "prom/parts.h"

#include "base/testing.h"

TEST(only_a_bare_selector_has_parts)
{
    static const char *const cases[][3] = {
        /* query, label, what its second part begins with */
        {"a:b", "ns", "a:b{ns=~\"[^1"},
        {" a{x=\"y\"} # why", "ns", " a{ns=~\"[^1"},
        {"{__name__=\"a\"}", "ns", "{ns=~\"[^1"},
        {"a", "", NULL},
        {"a", "__name__", NULL},
        {"a", "k8s.namespace", NULL},
        {"a > 0", "ns", NULL},
        {"-a", "ns", NULL},
        {"sum(a)", "ns", NULL},
        {"a @ end()", "ns", NULL},
        {"a{x=\"y\" or x=\"z\"}", "ns", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer part = {0};
        const char *wanted = cases[i][2];
        assert_int_equal(promql_part(cases[i][0], cases[i][1], 2, 1, &part), wanted != NULL);
        if (wanted) {
            assert_contains(part.data, "\", ns!~\"[^2");
            buffer_truncate(&part, strlen(wanted));
            assert_case(cases[i][0], part.data, wanted);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_bare_selector_has_parts)};
    return cmocka_run_group_tests_name("prom/parts", tests, NULL, NULL);
}
