#include "base/crypto.h"

#include "base/testing.h"

TEST(a_digest_is_half_a_sha256)
{
    assert_string_equal(digest_of("abc", 3).text, "ba7816bf8f01cfea414140de5dae2223");
}

TEST(base64_keeps_any_bytes)
{
    static const char bytes[] = "foobar\0\xFF\0\0";
    for (size_t length = 0; length < sizeof bytes; length++) {
        AUTO(buffer_done) Buffer text = {0};
        AUTO(buffer_done) Buffer decoded = {0};
        Error error;
        base64_encode(bytes, length, &text);
        if (length == 4)
            assert_string_equal(text.data, "Zm9vYg==");
        buffer_add(&text, "\r\n");
        assert_ok(base64_decode(text.data, &decoded, &error), &error);
        assert_int_equal(decoded.length, length);
        assert_memory_equal(decoded.data, bytes, length);
    }
}

TEST(bad_base64_is_refused)
{
    static const char *const refused[] = {"Zm9", "Zm9*", "====", "Z===", "Zg==Zg==", "Z=9v", "Zm9v-"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        AUTO(buffer_done) Buffer decoded = {0};
        Error error;
        assert_fails(base64_decode(refused[i], &decoded, &error), &error, "not base64");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_digest_is_half_a_sha256),
        cmocka_unit_test(base64_keeps_any_bytes),
        cmocka_unit_test(bad_base64_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
