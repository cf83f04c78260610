#include "billing/meter/testing.h"

#define SOURCE(text) "dimensions: [{name: team, sources: [" text "]}]"
#define NAMED(name) "{name: " name ", sources: [{value: a}]}"

TEST(a_dimension_that_makes_no_sense_names_its_place)
{
    static const char *const cases[][2] = {
        {SOURCE("{podLabel: example.com/teamName, namespaces: [a], from: 2027-01-01}, {value: 视觉}"), NULL},
        {SOURCE("{podLabel: a, value: b}"), "spec.dimensions[0].sources[0]: needs exactly one"},
        {SOURCE("{namespaces: [a]}"), "spec.dimensions[0].sources[0]: needs exactly one"},
        {SOURCE("{value: a}, {nodeLabel: 'a b'}"), "spec.dimensions[0].sources[1].nodeLabel: \"a b\" is not a key"},
        {SOURCE("{podLabel: a/b/c}"), "spec.dimensions[0].sources[0].podLabel"},
        {SOURCE("{value: a, from: 2027-01-02, to: 2027-01-01}"), "spec.dimensions[0].sources[0].to: must be after"},
        {SOURCE("{value: a, to: '9999-12-31T23:00:00-01:00'}"), "spec.dimensions[0].sources[0].to: 9999-12-31T23"},
        {SOURCE(""), "spec.dimensions[0].sources"},
        {"dimensions: [" NAMED("namespace") "]", "spec.dimensions[0].name: \"namespace\" is reserved"},
        {"dimensions: [" NAMED("'a,b'") "]", "spec.dimensions[0].name"},
        {"dimensions: [" NAMED("a") ", " NAMED("a") "]", "spec.dimensions[1].name"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep) cJSON *json = testing_yaml("{metadata: {name: m}, spec: {currency: USD, %s}}", cases[i][0]);
        AUTO(cost_model_freep) CostModel *model = cost_model_decode(json);
        assert_problem(model->problem, cases[i][1]);
    }
}

TEST(dimensions_survive_the_ledger)
{
    AUTO(cost_model_freep)
    CostModel *model =
        testing_model("m", "timeZone: Asia/Kolkata, " SOURCE(
                               "{nodeLabel: k, projects: [p], namespaces: [a], from: 2027-01-01, to: 2027-02-01}"));
    AUTO(json_freep) cJSON *stored = dimensions_encode(&model->dimensions);
    Dimensions read = {0};
    Error error;
    assert_ok(dimensions_decode(stored, &model->arena, &read, &error), &error);
    AUTO(json_freep) cJSON *again = dimensions_encode(&read);
    assert_string_equal(
        json_print_to(again, &model->arena),
        "[{\"name\":\"team\",\"sources\":[{\"nodeLabel\":\"k\",\"namespaces\":[\"a\"],\"projects\":[\"p\"],"
        "\"from\":\"2026-12-31T19:00:00Z\",\"to\":\"2027-01-31T19:00:00Z\"}]}]");
}

/* The ledger has them in UTC, where they may fall into another year. */
TEST(the_first_and_last_hours_that_a_source_may_have_survive_the_ledger)
{
    static const char *const specs[] = {
        "timeZone: Pacific/Kiritimati, " SOURCE("{value: a, from: 2000-01-01}"),
        "timeZone: Pacific/Pago_Pago, " SOURCE("{value: a, to: 9999-12-31}"),
        SOURCE("{value: a, from: '2000-01-01T00:00:00+23:00', to: '9999-12-31T23:00:00Z'}"),
    };
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        AUTO(cost_model_freep) CostModel *model = testing_model("m", specs[i]);
        AUTO(json_freep) cJSON *stored = dimensions_encode(&model->dimensions);
        Error error;
        assert_ok(dimensions_decode(stored, &model->arena, &(Dimensions){0}, &error), &error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dimension_that_makes_no_sense_names_its_place),
        cmocka_unit_test(dimensions_survive_the_ledger),
        cmocka_unit_test(the_first_and_last_hours_that_a_source_may_have_survive_the_ledger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
