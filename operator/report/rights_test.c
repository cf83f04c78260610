#include "report/rights.h"

#include "base/testing.h"

static const Account ACCOUNT = {.project = "vision", .namespace = ""};
static const Pairs DIMENSIONS = {.items = (Pair[]){{"team", "a=b"}, {"pool", ""}}, .count = 2};

TEST(an_account_bears_a_name_for_each_value_that_it_has)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Strings names = {0};
    rights_of_account(&ACCOUNT, &DIMENSIONS, &arena, &names);
    assert_int_equal(names.count, 2);
    assert_string_equal(names.items[0], right_name("project", "vision", &arena));
    assert_string_equal(names.items[1], right_name("dim:team", "a=b", &arena));
    assert_null(right_name("namespace", "", &arena));
}

TEST(only_a_whole_name_covers_it)
{
    const struct {
        const char *right;
        bool covers;
    } cases[] = {
        {"project=vision", true}, {"dim:team=a=b", true},      {"project=Vision", false},     {"project=*", false},
        {"dim:team=a", false},    {"namespace=vision", false}, {"namespace=", false},         {"dim:pool=", false},
        {"team=a=b", false},      {"vision", false},           {"dim:project=vision", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(map_done) Map rights = {0};
        AUTO(buffer_done) Buffer scratch = {0};
        map_entry(&rights, cases[i].right);
        assert_int_equal(rights_cover(&rights, &ACCOUNT, &DIMENSIONS, &scratch), cases[i].covers);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_account_bears_a_name_for_each_value_that_it_has),
        cmocka_unit_test(only_a_whole_name_covers_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
