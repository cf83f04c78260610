#include "health/doctor/holdings.h"

#include "api/testing.h"

TEST(a_tariff_is_free_only_with_all_its_overrides)
{
    static const struct {
        const char *tariff;
        bool free;
    } cases[] = {
        {"{price: '0'}", true},
        {"{price: '0.00', overrides: [{namespaces: [lab], price: '0'}]}", true},
        {"{price: '0.000000000001'}", false},
        {"{price: '1', overrides: [{namespaces: [lab], price: '0'}]}", false},
        {"{price: '0', overrides: [{namespaces: [lab], price: '0'}, {projects: [p], price: '2'}]}", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(json_freep) cJSON *json = testing_yaml("%s", cases[i].tariff);
        Tariff tariff;
        Error error;
        assert_ok(tariff_decode(json, &arena, &tariff, &error), &error);
        assert_int_equal(tariff_is_free(&tariff), cases[i].free);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tariff_is_free_only_with_all_its_overrides)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
