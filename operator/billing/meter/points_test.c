#include "billing/meter/points.h"

#include "billing/meter/testing.h"

static Decimal random_point(uint64_t *seed, Decimal previous)
{
    int64_t bits = (int64_t)(testing_random(seed) >> 1 >> testing_random(seed) % 64);
    const Decimal choices[] = {previous,
                               previous,
                               NO_POINT,
                               {0},
                               {bits},
                               decimal_from_integer(bits),
                               {decimal_from_integer(bits).units + 1},
                               testing_decimal("99999999999999999999.999999999999999999")};
    return choices[testing_random(seed) % COUNT_OF(choices)];
}

TEST(any_points_survive_packing)
{
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        Decimal points[240], unpacked[240];
        size_t count = 1 + testing_random(&seed) % COUNT_OF(points);
        for (size_t i = 0; i < count; i++)
            points[i] = random_point(&seed, i ? points[i - 1] : NO_POINT);
        AUTO(buffer_done) Buffer packed = {0};
        points_pack(points, count, &packed);
        points_unpack(packed.data, unpacked, count);
        assert_memory_equal(points, unpacked, count * sizeof *points);
    }
}

TEST(a_steady_gauge_takes_a_few_bytes)
{
    Decimal points[240], unpacked[240];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = decimal_from_integer(INT64_C(80) << 30);
    AUTO(buffer_done) Buffer packed = {0};
    points_pack(points, COUNT_OF(points), &packed);
    assert_in_range(packed.length, 1, 10);
    points_unpack(packed.data, unpacked, COUNT_OF(points));
    assert_memory_equal(points, unpacked, sizeof points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_points_survive_packing),
        cmocka_unit_test(a_steady_gauge_takes_a_few_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
