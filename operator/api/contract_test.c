#include "api/contract.h"

#include "api/currency.h"
#include "api/testing.h"

#define USE "name: a, item: gpu, method: M, "
#define BANDS(list) "tiers: [{" USE "bands: [" list "]}]"

TEST(a_problem_names_its_field)
{
    static const char *const cases[][2] = {
        {"payers: [视觉, 'a b'], from: 2026-11, minimum: '0.5', adjustments: [{name: a, month: 2026-11, amount: "
         "'-4.5'}]",
         NULL},
        {BANDS("{upTo: 1, percentOff: 100}, {upTo: 2, percentOff: 0}"), NULL},
        {BANDS("{upTo: 2, percentOff: 1}, {upTo: 2, percentOff: 2}"),
         "spec.tiers[0].bands[1].upTo: must be more than the 2"},
        {BANDS("{percentOff: 1}, {percentOff: 2}"), "spec.tiers[0].bands[0].upTo: is required"},
        {BANDS("{percentOff: 100.01}"), "spec.tiers[0].bands[0].percentOff: 100.01 is more than 100"},
        {"discounts: [{name: d, percent: -1}]", "spec.discounts[0].percent: must not be negative"},
        {"discounts: [{name: d, percent: 1}, {name: d, percent: 2}]", "spec.discounts[1].name"},
        {"fees: [{name: f, amount: 1, percent: 1}]", "spec.fees[0]: needs exactly one"},
        {"fees: [{name: f}]", "spec.fees[0]: needs exactly one"},
        {"reservations: [{" USE "quantity: 0, price: 1}]", "spec.reservations[0].quantity: must be more than 0"},
        {"reservations: [{" USE "quantity: 1, price: 1, from: 2026-11-02, to: 2026-11-01}]", "spec.reservations[0].to"},
        {"from: 2026-11, to: 2026-11", "spec.to: must be after from"},
        {"from: 2026-11-01", "spec.from: \"2026-11-01\" is not a month"},
        {"to: 2026-11, adjustments: [{name: a, month: 2026-11, amount: 1}]",
         "spec.adjustments[0].month: is not between"},
        {"payers: [a, b, a]", "spec.payers[2]: \"a\" is named twice"},
        {"payers: []", "spec.payers"},
        {"minimun: 5", "spec.minimun"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(json_freep) cJSON *json = testing_yaml("{metadata: {name: c}, spec: {model: m, %s}}", cases[i][0]);
        const Contract *contract = contract_decode(json, "UTC", &arena);
        assert_problem(contract->problem, cases[i][1]);
        assert_string_equal(contract->model, "m");
    }
}

TEST(a_problem_of_invoicing_stops_nothing_else)
{
    static const char *const cases[][2] = {
        {"closeAfter: 72h, shares: [{name: s, namespaces: [__idle__], weights: {a: 2, b: 0}}]", NULL},
        {"by: team", "spec.invoicing.by: \"team\" is not project"},
        {"by: 'dim:team'", "spec.invoicing.by: spec.dimensions has no \"team\""},
        {"closeThrough: November", "spec.invoicing.closeThrough"},
        {"shares: [{name: s, namespaces: [a], split: Even, weights: {a: 1}}]", "spec.invoicing.shares[0]: has both"},
        {"shares: [{name: s, namespaces: [a], weights: {a: 0}}]", "spec.invoicing.shares[0].weights: needs a payer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep)
        cJSON *json = testing_yaml("{metadata: {name: m}, spec: {currency: USD, invoicing: {%s}}}", cases[i][0]);
        AUTO(cost_model_freep) CostModel *model = cost_model_decode(json);
        assert_problem(model->problem, NULL);
        assert_problem(model->invoicing.problem, cases[i][1]);
    }
}

TEST(a_currency_has_the_decimals_of_its_minor_unit)
{
    static const struct {
        const char *code;
        int places;
        bool known;
    } cases[] = {{"JPY", 0, true}, {"USD", 2, true},  {"KWD", 3, true}, {"CLF", 4, true},
                 {"XAU", 2, true}, {"GPU", 2, false}, {"F C", 2, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(currency_places(cases[i].code), cases[i].places);
        assert_int_equal(currency_is_known(cases[i].code), cases[i].known);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_problem_names_its_field),
        cmocka_unit_test(a_problem_of_invoicing_stops_nothing_else),
        cmocka_unit_test(a_currency_has_the_decimals_of_its_minor_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
