#include "billing/meter/recipe.h"

#include "billing/meter/testing.h"

TEST(a_stored_recipe_measures_the_same)
{
    AUTO(arena_done) Arena arena = {0};
    Pair records[] = {{"used", "inner * 2"}, {"unused", "x"}, {"inner", "raw"}, {"alive", "up"}};
    Pair tenant = {"X-Scope-OrgID", "lab"};
    const Method method = {.usage = {"sum(used)", {"pod", "ns", "site", "team"}},
                           .labels = {"inner", {"name", "", "", ""}},
                           .meter = {.type = METER_INCREASE, .combine = COMBINE_SUM, .step = 30, .coverage = "alive"}};
    const Endpoint endpoint = {.url = "https://prometheus.example", .secret = "token", .headers = {&tenant, 1, 0}};
    const Recipe recipe = recipe_of(&method, &(Pairs){records, COUNT_OF(records), 0}, &endpoint, &arena);
    const char *text = recipe_encode(&recipe, &arena);

    Recipe read = {0}, expanded = {0};
    Error error;
    assert_ok(recipe_decode(text, &arena, &read, &error), &error);
    assert_string_equal(recipe_encode(&read, &arena), text);
    assert_int_equal(read.records.count, 3);
    assert_ok(recipe_expand(&read, &arena, &expanded, &error), &error);
    assert_string_equal(expanded.usage.query, "sum(((raw) * 2))");
    assert_string_equal(expanded.labels.query, "(raw)");
    assert_string_equal(expanded.coverage, "(up)");
    assert_string_equal(expanded.usage.mappers.cluster, "site");
    assert_string_equal(expanded.usage.mappers.project, "team");
    assert_string_equal(expanded.labels.mappers.namespace, "");
    assert_true(expanded.type == METER_INCREASE && expanded.combine == COMBINE_SUM && expanded.step == 30);
    assert_string_equal(expanded.endpoint.secret, "token");
    assert_string_equal(pairs_get(&expanded.endpoint.headers, tenant.name), "lab");
}

TEST(a_damaged_recipe_is_refused)
{
    static const char *const cases[] = {"", "{", "{}", "{\"step\":7}", "{\"step\":-60}"};
    AUTO(arena_done) Arena arena = {0};
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(recipe_decode(cases[i], &arena, &(Recipe){0}, &error), &error, "malformed");
}

TEST(an_hour_takes_the_present_queries_unless_the_unit_has_changed)
{
    static const struct {
        const char *name, *query; /* NULL if the method is gone */
        MeterType type;
        bool same_unit;
        const char *choice;
    } cases[] = {
        {"a mended query", "new", METER_GAUGE, true, "new"},
        {"the method is gone", NULL, METER_GAUGE, false, "old"},
        {"a new unit", "old", METER_GAUGE, false, "old frozen"},
        {"a new unit and query", "new", METER_GAUGE, false, "old frozen from the source"},
        {"a new type", "old", METER_INCREASE, true, "old frozen"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Recipe opened = {.usage.query = "old"}, current = {.usage.query = cases[i].query, .type = cases[i].type};
        RecipeChoice choice = recipe_choose(&opened, cases[i].query ? &current : NULL, cases[i].same_unit);
        AUTO(buffer_done) Buffer text = {0};
        buffer_printf(&text, "%s%s%s", choice.recipe.usage.query, choice.frozen ? " frozen" : "",
                      choice.from_source ? " from the source" : "");
        assert_case(cases[i].name, text.data, cases[i].choice);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_recipe_measures_the_same),
        cmocka_unit_test(a_damaged_recipe_is_refused),
        cmocka_unit_test(an_hour_takes_the_present_queries_unless_the_unit_has_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
