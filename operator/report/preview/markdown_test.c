#include "report/preview/markdown.h"

#include "base/testing.h"

TEST(nothing_leaves_its_code_span_or_its_cell)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"@all <b>显卡</b>", "`@all <b>显卡</b>`"},
        {"a|b", "`a\\|b`"},
        {"a\\|b", "`a\\x5c\\|b`"},
        {"`a``", "``` `a`` ```"},
        {"a\n# b", "`a\\x0a# b`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer out = {0};
        markdown_add_text(&out, cases[i][0], true);
        assert_string_equal(buffer_text(&out), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_leaves_its_code_span_or_its_cell)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
