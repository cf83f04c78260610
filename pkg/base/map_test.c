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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(entries_keep_their_order_and_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
