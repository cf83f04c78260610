#include "finance/rating/testing.h"

#define GPU "item: gpu, method: M, "
#define TWO_HOURS "from: '2026-12-01T00:00:00Z', to: '2026-12-01T02:00:00Z'"

typedef struct {
    const char *name, *usage, *invoices;
    const char *contract, *shares, *currency;
} Case;

/* Each is also put in twice and taken out once, which must leave no trace. */
static void check(const Case *cases, size_t count)
{
    for (const Case *row = cases; row < cases + count; row++) {
        AUTO(deal_done) Deal deal = {0};
        AUTO(month_usage_done) MonthUsage usage = {.deal = &deal};
        AUTO(invoices_done) Invoices invoices = {0};
        static const char other[] = "a gpu 7 3, gone gpu 1 1; platform gpu 1 9";
        Error error;
        testing_deal(row->currency, row->shares, row->contract, DECEMBER, &deal);
        testing_use(&usage, other, PUT_IN);
        testing_use(&usage, row->usage, PUT_IN);
        testing_use(&usage, other, TAKE_OUT);
        assert_ok(invoices_rate(&usage, &invoices, &error), &error);
        assert_case(row->name, testing_describe(&invoices, &invoices.arena), row->invoices);
    }
}

TEST(usage_is_rounded_once_for_each_item_method_and_price)
{
    static const Case cases[] = {
        {"summed first", "a gpu 1 0.004; a gpu 1 0.004", .invoices = "a: Usage 0.01"},
        {"half to even", "a gpu 1 0.125, a gpu 1 0.375, a cpu 1 0",
         .invoices = "a: Usage 0.00, Usage 0.12, Usage 0.38"},
        {"yen", "a gpu 1 2.5", "a: Usage 2", .currency = "JPY"},
        {"dinars", "a gpu 1 0.0015", "a: Usage 0.002", .currency = "KWD"},
        {"nobody's", "- gpu 1 1, __idle__ gpu 2 1", .invoices = "__idle__: Usage 2.00; __unattributed__: Usage 1.00"},
    };
    check(cases, COUNT_OF(cases));
}

TEST(a_contract_adds_its_lines_in_order)
{
    static const Case cases[] = {
        {"a reservation covers hour by hour", "a gpu 3 2; a gpu 1 2; a gpu 1 2",
         "a: Usage 10.00, Reservation 6.00, Covered -6.00",
         .contract = "reservations: [{name: r, " GPU "quantity: 2, price: 1.5, " TWO_HOURS "}]"},
        {"and every price alike", "a gpu 1 1, a gpu 2 4", "a: Usage 1.00, Usage 8.00, Covered -3.00",
         .contract = "reservations: [{name: r, " GPU "quantity: 1, price: 0}]"},
        {"a line goes to the first alone", "a gpu 3 1 T4, a gpu 1 5 H100",
         "a: Usage 3.00, Usage 5.00, Covered -1.00, Covered -5.00",
         .contract = "reservations: [{name: r, " GPU "labels: {model: [T4]}, quantity: 1, price: 0}, {name: s, " GPU
                     "quantity: 9, price: 0}]"},
        {"unused, for the whole month", "", "a: Reservation 744.00",
         .contract = "payers: [a], reservations: [{name: r, " GPU "quantity: 2, price: 0.5}]"},
        {"tiers are of what is not covered", "a gpu 5 2", "a: Usage 10.00, Covered -2.00, Tier -3.00",
         .contract = "reservations: [{name: r, " GPU "quantity: 1, price: 0}], tiers: [{name: t, " GPU
                     "bands: [{upTo: 1, percentOff: 100}, {upTo: 3, percentOff: 0}, {percentOff: 50}]}]"},
        {"past the last band", "a gpu 3 1, a gpu 1 5", "a: Usage 3.00, Usage 5.00, Tier -2.00",
         .contract = "tiers: [{name: t, " GPU "bands: [{upTo: 2, percentOff: 50}]}]"},
        {"an item has one discount", "a gpu 1 10, a cpu 1 20",
         "a: Usage 20.00, Usage 10.00, Discount -5.00, Discount -2.00",
         .contract = "discounts: [{name: d, percent: 50, items: [gpu]}, {name: e, percent: 10}]"},
        {"no fee is charged on a fee", "a gpu 1 10", "a: Usage 10.00, Fee 200.00, Fee 0.50, Minimum 89.50",
         .contract = "fees: [{name: f, amount: 200}, {name: g, percent: 5}], minimum: 300"},
        {"a named payer without usage", "b gpu 1 1", "a:; b: Usage 1.00", .contract = "payers: [a]"},
        {"everybody is not nobody", "a gpu 1 1, - gpu 1 1, __idle__ gpu 1 1",
         "__idle__: Usage 1.00; __unattributed__: Usage 1.00; a: Usage 1.00, Minimum 4.00", .contract = "minimum: 5"},
        {"another month's", "a gpu 1 1", "a: Usage 1.00", .contract = "to: 2026-12, minimum: 5"},
    };
    check(cases, COUNT_OF(cases));
}

#define POOL "{name: s, namespaces: [platform]"

TEST(a_pool_is_split_to_the_last_minor_unit)
{
    static const Case cases[] = {
        {"ties by name", "c gpu 1 1, b gpu 1 1, a gpu 1 1, platform gpu 1 1",
         "a: Usage 1.00, Share 0.34; b: Usage 1.00, Share 0.33; c: Usage 1.00, Share 0.33", .shares = POOL "}"},
        {"the largest remainder", "a gpu 1 1, b gpu 2 1, platform gpu 1 1",
         "a: Usage 1.00, Share 0.33; b: Usage 2.00, Share 0.67", .shares = POOL "}"},
        {"evenly, of some items", "a gpu 1 1, b gpu 9 1, c cpu 1 1, platform gpu 1 1, platform cpu 1 1",
         "a: Usage 1.00, Share 0.50; b: Usage 9.00, Share 0.50; c: Usage 1.00; platform: Usage 1.00",
         .shares = POOL ", items: [gpu], split: Even}"},
        {"by weights", "platform gpu 3 1", "x: Share 2.00; y: Share 1.00",
         .shares = POOL ", weights: {x: 2, 'y': 1, z: 0}}"},
        {"with nobody to take it", "platform gpu 3 1, __idle__ gpu 1 1",
         "__idle__: Usage 1.00; __unattributed__: Share 3.00", .shares = POOL "}"},
        {"under a fee", "a gpu 1 1, __idle__ gpu 1 1", "a: Usage 1.00, Share 1.00, Fee 0.20",
         "fees: [{name: f, percent: 10}]", .shares = "{name: s, namespaces: [__idle__]}"},
    };
    check(cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usage_is_rounded_once_for_each_item_method_and_price),
        cmocka_unit_test(a_contract_adds_its_lines_in_order),
        cmocka_unit_test(a_pool_is_split_to_the_last_minor_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
