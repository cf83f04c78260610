#include "finance/rating/review.h"

#include "finance/rating/testing.h"

TEST(the_younger_of_two_is_left_out_if_it_cannot_hold)
{
    static const char *const cases[][3] = {
        {"payers: [a]", "payers: [b, a]", "spec.payers[1]: Contract first is for \"a\" too; end"},
        {"payers: [a], to: 2027-03", "payers: [a], from: 2027-02",
         "spec.payers[0]: Contract first is for \"a\" too, in 2027-02"},
        {"payers: [a], to: 2027-02", "payers: [a], from: 2027-02", NULL},
        {"payers: [a], to: 2026-12", "payers: [a]", NULL},
        {"payers: [a]", "minimum: 1", NULL},
        {"minimum: 2", "minimum: 1", "spec.payers: Contract first is for every payer"},
        {"payers: [a]", "discounts: [{name: d, percent: 1, items: [gpu, gpus]}]",
         "spec.discounts[0].items[1]: there is no BillingItem gpus"},
        {"payers: [a]", "tiers: [{name: t, item: gpu, method: X, bands: [{percentOff: 1}]}]", "spec.tiers[0].method"},
        {"payers: [a]", "to: 2026-12, discounts: [{name: d, percent: 1, items: [retired]}]", NULL},
    };
    AUTO(cost_model_freep) CostModel *model = testing_model("m", "prices: [{item: gpu, method: M, price: 1}]");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        const Contract *contracts[] = {testing_contract("second", cases[i][1], &arena),
                                       testing_contract("first", cases[i][0], &arena)};
        AUTO(array_done)
        Findings findings = contracts_review(&(Review){model, &(BillingItems){0}, .first_open = DECEMBER},
                                             &(Contracts){contracts, 2, 0}, &arena);
        assert_int_equal(findings.count, 2);
        ARRAY_FOREACH (finding, &findings)
            assert_problem(finding->problem, finding == findings.items ? NULL : cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_younger_of_two_is_left_out_if_it_cannot_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
