#include "slark/render/grants.h"

#include "base/testing.h"

static BillingItem item_of(const char *name, int64_t created, Method *method)
{
    return (BillingItem){.name = name, .uid = name, .created = created, .category = name, .methods = {method, 1, 0}};
}

static bool first_is_accepted(Grants *grants, const BillingItem *first, const BillingItem *second)
{
    AUTO(arena_done) Arena arena = {0};
    BillingItems items = {(const BillingItem *[]){first, second}, 2, 0};
    AUTO(verdicts_done) Verdicts verdicts = grants_resolve(grants, &items, &arena);
    return verdicts.verdicts.items[0].accepted;
}

TEST(a_grant_holds_until_the_status_shows_it)
{
    Method own = {.enabled = true, .key = "own"}, contested = {.enabled = true, .key = "contested"};
    BillingItem older = item_of("older", 1, &own), newer = item_of("newer", 2, &contested);
    AUTO(grants_done) Grants grants = {0};
    assert_true(first_is_accepted(&grants, &older, &newer));

    older.methods.items = &contested;
    assert_false(first_is_accepted(&grants, &older, &newer));
    AUTO(grants_done) Grants forgetful = {0};
    assert_true(first_is_accepted(&forgetful, &older, &newer));

    newer.held = (Claims){"newer", {&contested.key, 1, 0}, {0}};
    assert_false(first_is_accepted(&grants, &older, &newer));
    assert_false(map_has(&grants.claims, "newer"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_grant_holds_until_the_status_shows_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
