#include "base/map.h"

#include "base/buffer.h"
#include "base/testing.h"

TEST(a_map_agrees_with_an_array)
{
    AUTO(map_done) Map map = {0};
    bool present[500] = {0};
    size_t count = 0;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t index = testing_random(&seed) % COUNT_OF(present);
        AUTO(buffer_done) Buffer key = {0};
        buffer_printf(&key, "%zu", index);
        bool *slot = &present[index], add = testing_random(&seed) % 2;
        assert_int_equal(map_has(&map, key.data), *slot);
        assert_ptr_equal(add ? map_get(&map, key.data) : map_remove(&map, key.data), *slot ? slot : NULL);
        if (add)
            map_entry(&map, key.data)->value = slot;
        count += add - *slot;
        *slot = add;
        assert_int_equal(map_count(&map), count);
    }
}

TEST(entries_keep_their_order_and_address)
{
    AUTO(map_done) Map map = {0};
    AUTO(buffer_done) Buffer keys = {0};
    const MapEntry *first = map_entry(&map, "z");
    map_entry(&map, "");
    map_entry(&map, "a");
    assert_ptr_equal(map_entry(&map, "z"), first);
    MAP_FOREACH (entry, &map)
        buffer_printf(&keys, "%s,", entry->key);
    assert_string_equal(keys.data, "z,,a,");
}

TEST(equal_texts_share_one_copy_that_outlives_the_map)
{
    AUTO(arena_done) Arena arena = {0};
    Map copies = {0};
    char text[] = "gpu";
    const char *first = map_intern(&copies, text, &arena);
    text[0] = 'n';
    const char *second = map_intern(&copies, text, &arena);
    assert_ptr_equal(map_intern(&copies, "gpu", &arena), first);
    map_done(&copies);
    assert_string_equal(first, "gpu");
    assert_string_equal(second, "npu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(entries_keep_their_order_and_address),
        cmocka_unit_test(equal_texts_share_one_copy_that_outlives_the_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
