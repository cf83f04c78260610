#include "base/arena.h"

#include "base/testing.h"

TEST(allocations_are_zeroed_aligned_and_apart)
{
    AUTO(arena_done) Arena arena = {0};
    const char *texts[200];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        texts[i] = arena_printf(&arena, "%zu", i);
        size_t size = testing_random(&seed) % (i % 20 ? 100 : 200000);
        char *bytes = arena_alloc(&arena, size, 1);
        assert_int_equal((uintptr_t)bytes % _Alignof(max_align_t), 0);
        assert_true(!size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0));
        memset(bytes, '7', size);
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_equal(strtoul(texts[i], NULL, 10), i);
    assert_string_equal(arena_strndup(&arena, "abc", 2), "ab");
    assert_null(arena_strdup(&arena, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_zeroed_aligned_and_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
