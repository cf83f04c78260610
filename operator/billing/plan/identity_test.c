#include "billing/plan/identity.h"

#include "billing/meter/testing.h"

TEST(a_name_keeps_all_the_names_before_it)
{
    const Aliases known = {&(Alias){ALIAS_CLUSTER, "second", "first", AT(3)}, 1, 0};
    AUTO(array_done) Aliases added = aliases_added_by(&known, (Alias){ALIAS_CLUSTER, "third", "second", AT(6)});
    assert_int_equal(aliases_end(&added, ALIAS_CLUSTER, "third", "first"), AT(3));
    assert_int_equal(aliases_end(&added, ALIAS_CLUSTER, "third", "second"), AT(6));
    assert_int_equal(aliases_end(&added, ALIAS_CLUSTER, "third", "third"), INT64_MAX);
    assert_int_equal(aliases_end(&added, ALIAS_CLUSTER, "first", "third"), 0);
    assert_int_equal(aliases_end(&added, ALIAS_KEY, "third", "second"), 0);
}

TEST(a_method_is_known_by_its_key_or_else_its_names)
{
    static const struct {
        const char *item, *method, *key;
        int hour;
        Likeness likeness;
    } cases[] = {
        {"npu", "B", "a", 0, LIKENESS_KEY},    {"gpu", "A", "b", 0, LIKENESS_NAME},
        {"gpu", "A", NULL, 0, LIKENESS_NAME},  {"npu", "B", "new", 2, LIKENESS_NAME},
        {"npu", "B", "new", 3, LIKENESS_NONE}, {"gpu", "B", "b", 0, LIKENESS_NONE},
    };
    const Aliases aliases = {&(Alias){ALIAS_KEY, "new", "a", AT(3)}, 1, 0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Hour hour = {.id = {AT(cases[i].hour), "east", "a"}, .item = "gpu", .method = "A"};
        assert_int_equal(hour_likeness(&hour, cases[i].item, cases[i].method, cases[i].key, &aliases),
                         cases[i].likeness);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_keeps_all_the_names_before_it),
        cmocka_unit_test(a_method_is_known_by_its_key_or_else_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
