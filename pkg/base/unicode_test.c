#include "base/unicode.h"

#include "base/testing.h"

#define SAVED(bytes) bytes, sizeof(bytes) - 1

TEST(saved_text_becomes_plain_utf8)
{
    static const struct {
        const char *saved;
        size_t length;
        const char *expected;
    } cases[] = {
        {SAVED(""), ""},
        {SAVED("k\xE9"), "k\xE9"},
        {SAVED("\xEF\xBB\xBFk\n\xEF\xBB\xBFl \xEF\xBB\xBF"), "k\nl \xEF\xBB\xBF"},
        {SAVED("\xFF\xFE"), ""},
        {SAVED("\xFF\xFEk\0\x61\x53\x3D\xD8\x00\xDE"), "k卡😀"},
        {SAVED("\xFE\xFF\0k\x53\x61\xD8\x3D\xDE\x00"), "k卡😀"},
        {SAVED("\xFF\xFE\x3D\xD8k\0"), "\xFFk"},
        {SAVED("\xFF\xFEk\0\x3D\xD8"), "k\xFF"},
        {SAVED("\xFF\xFEk\0l"), "k\xFF"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer text = {0};
        buffer_append(&text, cases[i].saved, cases[i].length);
        unicode_normalize(&text);
        assert_string_equal(buffer_text(&text), cases[i].expected);
        assert_int_equal(text.length, strlen(cases[i].expected));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(saved_text_becomes_plain_utf8)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
