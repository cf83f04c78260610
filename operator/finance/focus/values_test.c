#include "finance/focus/values.h"

#include "base/testing.h"

TEST(a_unit_is_capitalised_word_by_word)
{
    static const char *const cases[][2] = {
        {"card-hours", "Card-Hours"},
        {"GiB-hours", "GiB-Hours"},
        {"Gi-hours", "GiB-Hours"},
        {"1000 tokens", "1000 Tokens"},
        {"GB/hour", "GB/Hour"},
        {"卡·时", "卡·时"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer unit = {0};
        focus_unit(cases[i][0], &unit);
        assert_string_equal(buffer_text(&unit), cases[i][1]);
    }
}

TEST(a_slash_does_not_make_two_resources_one)
{
    AUTO(buffer_done) Buffer one = {0};
    AUTO(buffer_done) Buffer other = {0};
    focus_resource_id("east", "", "a", "b/c", &one);
    focus_resource_id("east", "", "a/b", "c", &other);
    assert_string_equal(one.data, "east/a/b/c");
    assert_string_equal(other.data, "east/a%2Fb/c");
}

TEST(a_project_stands_in_for_a_missing_namespace)
{
    static const char *const cases[][3] = {
        {"p", "", "east/project:p/c"},
        {"p", "a", "east/a/c"},
        {"", "", "east//c"},
        {"", "project:p", "east/project%3Ap/c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer id = {0};
        focus_resource_id("east", cases[i][0], cases[i][1], "c", &id);
        assert_string_equal(id.data, cases[i][2]);
    }
}

TEST(tags_are_the_price_labels_and_then_the_other_columns)
{
    static const Attributes pod = {"p", "GPU-1", "", "Job/j", "", "0"}, sourced = {"", "", "", "", "", "0"};
    static const struct {
        const char *labels, *dimensions;
        const Attributes *attributes;
        const char *tags;
    } cases[] = {
        {"{}", "", NULL, ""},
        {"{\"a\":\"b\"}", "", NULL, "{\"a\":\"b\"}"},
        {"{}", "{\"team\":\"视\\\"\"}", &sourced, "{\"dim:team\":\"视\\\"\"}"},
        {"{\"device\":\"nvidia\"}", "", &pod,
         "{\"device\":\"nvidia\",\"pod\":\"p\",\"resource:device\":\"GPU-1\",\"workload\":\"Job/j\"}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer tags = {0};
        focus_tags(&(Account){"", "n", cases[i].labels, cases[i].dimensions}, cases[i].attributes, &tags);
        assert_string_equal(buffer_text(&tags), cases[i].tags);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_unit_is_capitalised_word_by_word),
        cmocka_unit_test(a_slash_does_not_make_two_resources_one),
        cmocka_unit_test(a_project_stands_in_for_a_missing_namespace),
        cmocka_unit_test(tags_are_the_price_labels_and_then_the_other_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
