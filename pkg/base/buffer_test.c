#include "base/buffer.h"

#include "base/testing.h"

TEST(all_but_unreserved_characters_are_escaped_in_text_of_any_length)
{
    AUTO(buffer_done) Buffer escaped = {0};
    buffer_add_escaped(&escaped, "aZ0-._~ +/%\xFF");
    assert_string_equal(escaped.data, "aZ0-._~%20%2B%2F%25%FF");

    const size_t length = 9000000;
    AUTO(freep) char *spaces = memset(xcalloc(length + 1, 1), ' ', length);
    buffer_truncate(&escaped, 0);
    buffer_add_escaped(&escaped, spaces);
    assert_int_equal(escaped.length, 3 * length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_but_unreserved_characters_are_escaped_in_text_of_any_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
