#include "base/text.h"

#include "base/testing.h"

TEST(null_counts_as_empty)
{
    assert_true(text_equal(NULL, ""));
    assert_string_equal(text_or(NULL, "a"), "a");
    assert_string_equal(text_after("abc", "ab"), "c");
    assert_null(text_after(NULL, "a"));
    assert_true(text_ends_with("abc", "bc"));
    assert_false(text_ends_with("c", "bc"));
    assert_int_equal(text_index(NULL, (const char *[]){"a", ""}, 2), 1);
}

TEST(only_well_formed_utf8_passes)
{
    static const char *const invalid[] = {"\x80", "\xC0\xAF", "\xE5\x8D", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(text_is_utf8(invalid[i]));
    assert_true(text_is_utf8("a·卡😀"));
    uint32_t character;
    assert_int_equal(text_decode("卡", &character), 3);
    assert_int_equal(character, 0x5361);
}

TEST(a_copy_is_valid_and_shows_where_it_was_cut)
{
    static const char *const cases[][2] = {
        {"1234567", "1234567"}, {"12345678", "1234..."}, {"卡卡卡", "卡..."}, {"a\xFFz", "a?z"}, {NULL, ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char copy[8];
        text_copy(copy, sizeof copy, cases[i][0]);
        assert_string_equal(copy, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_counts_as_empty),
        cmocka_unit_test(only_well_formed_utf8_passes),
        cmocka_unit_test(a_copy_is_valid_and_shows_where_it_was_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
