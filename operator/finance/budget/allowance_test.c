#include "finance/budget/allowance.h"

#include "base/arena.h"
#include "base/testing.h"

typedef struct {
    const char *namespace, *name;
    int64_t created;
    int keys;
    bool past;
} Case;

static void assert_judged(const Case *cases, size_t count)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(json_freep) cJSON *specs = cJSON_CreateArray();
    AUTO(array_done) KubeObjects budgets = {0};
    for (const Case *one = cases; one < cases + count; one++) {
        cJSON *json = json_push_object(specs), *block = json_set(json, "spec.block", cJSON_CreateArray());
        for (int i = 0; i < one->keys; i++)
            cJSON_AddItemToArray(block, cJSON_CreateString("pods"));
        KubeObject *budget = arena_alloc(&arena, 1, sizeof *budget);
        *budget = (KubeObject){one->namespace, one->name, arena_printf(&arena, "%td", one - cases),
                               .created = one->created, .json = json};
        *ARRAY_PUSH(&budgets) = budget;
    }
    AUTO(map_done) Map past = budgets_past_allowance(&budgets);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(map_has(&past, budgets.items[i]->uid), cases[i].past);
}

TEST(keys_go_to_the_older_budgets_of_each_namespace)
{
    static const Case cases[] = {
        {"a", "late", 3, 1, true},        {"a", "old", 1, TENANT_KEY_LIMIT - 1, false},
        {"a", "twin-1", 2, 1, false},     {"a", "twin-2", 2, 1, true},
        {"a", "warns-only", 4, 0, false}, {"b", "other", 5, 1, false},
    };
    assert_judged(cases, COUNT_OF(cases));
}

TEST(the_youngest_is_one_too_many)
{
    Case cases[TENANT_BUDGET_LIMIT + 1];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cases[i] = (Case){"a", "any", .created = -(int64_t)i, .past = i == 0};
    assert_judged(cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_go_to_the_older_budgets_of_each_namespace),
        cmocka_unit_test(the_youngest_is_one_too_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
