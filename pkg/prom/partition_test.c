#include "prom/partition.h"

#include "base/buffer.h"
#include "base/testing.h"

TEST(only_a_bare_selector_has_parts)
{
    static const struct {
        const char *query, *label;
        bool suits;
    } cases[] = {
        {"a:b", "ns", true},
        {" a{x=\"y\"} # why", "ns", true},
        {"{__name__=\"a\"}", "ns", true},
        {"a", "", false},
        {"a", "__name__", false},
        {"a", "k8s.namespace", false},
        {"a > 0", "ns", false},
        {"-a", "ns", false},
        {"sum(a)", "ns", false},
        {"a @ end()", "ns", false},
        {"a{x=\"y\" or x=\"z\"}", "ns", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (partition_suits(cases[i].query, cases[i].label) != cases[i].suits)
            fail_msg("%s by %s", cases[i].query, cases[i].label);
}

TEST(each_bit_of_a_hash_is_a_matcher_or_its_negation)
{
    AUTO(arena_done) Arena arena = {0};
    const Strings parts = partition_by_hash("ns", 2, &arena);
    assert_int_equal(parts.count, 4);
    for (size_t i = 0; i < parts.count; i++) {
        assert_contains(parts.items[i], i & 1 ? "ns=~\"[^1" : "ns!~\"[^1");
        assert_contains(parts.items[i], i & 2 ? "\", ns=~\"[^2" : "\", ns!~\"[^2");
    }
}

TEST(plain_values_are_each_named_once_and_the_last_part_has_the_rest)
{
    static const struct {
        const char *values[5];
        size_t parts;
        const char *partition;
    } cases[] = {
        {{"c", "a-1", "b"}, 2, "n=~\"a-1|c\"; n=~\"b\"; n!~\"a-1|b|c\""},
        {{"b", "a"}, 9, "n=~\"a\"; n=~\"b\"; n!~\"a|b\""},
        {{NULL}, 2, ""},
        {{"a", "b", "a"}, 2, ""},
        {{"a", ""}, 2, ""},
        {{"a", "b.c"}, 2, ""},
        {{"a", "b\"} or x{y=\""}, 2, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(array_done) Strings values = {0};
        for (const char *const *value = cases[i].values; *value; value++)
            *ARRAY_PUSH(&values) = *value;
        const Strings parts = partition_by_values("n", &values, cases[i].parts, &arena);
        AUTO(buffer_done) Buffer text = {0};
        ARRAY_FOREACH (part, &parts) {
            buffer_separate(&text, "; ");
            buffer_add(&text, *part);
        }
        assert_string_equal(buffer_text(&text), cases[i].partition);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_bare_selector_has_parts),
        cmocka_unit_test(each_bit_of_a_hash_is_a_matcher_or_its_negation),
        cmocka_unit_test(plain_values_are_each_named_once_and_the_last_part_has_the_rest),
    };
    return cmocka_run_group_tests_name("prom/partition", tests, NULL, NULL);
}
