#include "billing/price/price.h"

#include "billing/meter/testing.h"

#define GIB (INT64_C(1) << 30)

static Usage usage_of(MeterType type, Resource *resources, size_t count)
{
    return (Usage){.type = type, .step = MINUTE, .resources = {resources, count, 0}, .coverage = {.steps = "u"}};
}

TEST(a_line_is_rounded_twice_half_to_even)
{
    static const struct {
        MeterType type;
        const char *sum;
        int64_t points, minimum_minutes, divisor;
        const char *price, *quantity, *amount;
    } cases[] = {
        {METER_GAUGE, "12884901888", 2, 0, GIB, "0.05", "0.2", "0.01"},
        {METER_GAUGE, "12884901888", 2, 5, GIB, "0.05", "0.5", "0.025"},
        {METER_GAUGE, "60", 60, 5, 1, "2.1", "1", "2.1"},
        {METER_GAUGE, "1", 1, 0, 1, "1000000", "0.016666667", "16666.667"},
        {METER_INCREASE, "2500", 2, 5, 1000, "0.002", "2.5", "0.005"},
        {METER_INCREASE, "0.0000000025", 1, 0, 1, "1", "0.000000002", "0"},
        {METER_INCREASE, "0.0000000035", 1, 0, 1, "1", "0.000000004", "0"},
        {METER_INCREASE, "1", 1, 0, 1, "0.0000025", "1", "0.000002"},
        {METER_INCREASE, "1", 1, 0, 1, "0.0000035", "1", "0.000004"},
        {METER_INCREASE, "9007199254740993", 1, 0, 1, "0.1", "9007199254740993", "900719925474099.3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Resource resource = {testing_decimal(cases[i].sum), {"", "n", "{}", ""}, "a", .points = cases[i].points};
        const Usage usage = usage_of(cases[i].type, &resource, 1);
        const Terms terms = {"USD",
                             "UTC",
                             "h",
                             cases[i].divisor,
                             cases[i].minimum_minutes * MINUTE,
                             .tariff = {.price = testing_decimal(cases[i].price)}};
        AUTO(charges_done) Charges charges = {0};
        Error error;
        assert_ok(price_usage(&terms, &usage, &charges, &error), &error);
        assert_decimal(charges.totals.quantity, cases[i].quantity);
        assert_decimal(charges.totals.amount, cases[i].amount);
    }
}

TEST(a_total_is_the_sum_of_its_rounded_lines)
{
    const Decimal one = testing_decimal("1");
    Resource resources[] = {{one, {"", "m", "{}", ""}, "a", .points = 1},
                            {one, {"", "m", "{}", ""}, "b", .points = 1},
                            {one, {"", "n", "{}", ""}, "a", .points = 1}};
    const Usage usage = usage_of(METER_INCREASE, resources, COUNT_OF(resources));
    Terms terms = {"USD", "UTC", "h", 1, 0, .tariff = {.price = testing_decimal("0.0000014")}};
    AUTO(charges_done) Charges charges = {0};
    Error error;
    assert_ok(price_usage(&terms, &usage, &charges, &error), &error);
    assert_decimal(charges.totals.amount, "0.000003");
    assert_int_equal(charges.subtotals.count, 2);

    terms.tariff.price = testing_decimal("5e19");
    assert_fails(price_usage(&terms, &usage, &charges, &error), &error, "pricing resource b");
}

TEST(the_first_override_that_matches_in_every_part_holds)
{
    AUTO(cost_model_freep)
    CostModel *model = testing_model("m", "prices: [{item: i, method: M, price: 1, overrides: ["
                                          "{labels: {model: [A100, H100]}, namespaces: [lab], price: 2}, "
                                          "{labels: {model: [A100]}, price: 3}, {projects: [free], price: 0}]}]");
    static const struct {
        Account account;
        const char *amount;
    } cases[] = {
        {{"free", "lab", "{\"model\":\"A100\"}", ""}, "2"}, {{"", "lab", "{\"model\":\"H100\"}", ""}, "2"},
        {{"", "web", "{\"model\":\"A100\"}", ""}, "3"},     {{"", "lab", "{\"model\":\"a100\"}", ""}, "1"},
        {{"", "lab", "{\"Model\":\"A100\"}", ""}, "1"},     {{"free", "lab", "{}", ""}, "0"},
    };
    assert_problem(model->prices.items->problem, NULL);
    const Terms terms = {"USD", "UTC", "h", 1, 0, .tariff = model->prices.items->tariff};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Resource resource = {testing_decimal("1"), cases[i].account, "a", .points = 1};
        const Usage usage = usage_of(METER_INCREASE, &resource, 1);
        AUTO(charges_done) Charges charges = {0};
        Error error;
        assert_ok(price_usage(&terms, &usage, &charges, &error), &error);
        assert_decimal(charges.totals.amount, cases[i].amount);
    }
}

TEST(an_override_may_ask_for_a_dimension_a_cluster_or_a_time)
{
    AUTO(cost_model_freep)
    CostModel *model = testing_model("m", "dimensions: [{name: pool, sources: [{value: x}]}], "
                                          "prices: [{item: i, method: M, price: 1, overrides: ["
                                          "{dimensions: {pool: [spot]}, clusters: [east], price: 2}, "
                                          "{days: [Fri], hours: '22-06', price: 3}, {hours: '09-17', price: 4}]}]");
    enum { FRIDAY = 3 * 24 };
    static const struct {
        const char *cluster, *dimensions, *zone;
        int hour;
        const char *amount;
    } cases[] = {
        {"east", "{\"pool\":\"spot\"}", "UTC", 0, "2"}, {"west", "{\"pool\":\"spot\"}", "UTC", 0, "1"},
        {"east", "{\"pool\":\"main\"}", "UTC", 0, "1"}, {"east", "", "UTC", FRIDAY + 5, "3"},
        {"east", "", "UTC", FRIDAY + 6, "1"},           {"east", "", "UTC", FRIDAY + 22, "3"},
        {"east", "", "UTC", FRIDAY + 24, "1"}, /* the same night, but Saturday */
        {"east", "", "Asia/Kolkata", 3, "1"},  /* 08:30 */
        {"east", "", "Asia/Kolkata", 11, "4"}, /* 16:30 */
    };
    assert_problem(model->prices.items->problem, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Terms terms = {"USD", cases[i].zone, "h", 1, 0, model->prices.items->tariff, .cluster = cases[i].cluster};
        Resource resource = {testing_decimal("1"), {"", "n", "{}", cases[i].dimensions}, "a", .points = 1};
        Usage usage = usage_of(METER_INCREASE, &resource, 1);
        usage.start = AT(cases[i].hour);
        AUTO(charges_done) Charges charges = {0};
        Error error;
        assert_ok(price_usage(&terms, &usage, &charges, &error), &error);
        assert_decimal(charges.totals.amount, cases[i].amount);
    }
}

TEST(waste_is_the_unused_share_of_the_amount)
{
    static const struct {
        const char *sum, *used, *amount, *ratio, *wasted;
    } cases[] = {
        {"240", "60", "40", "0.25", "30"}, {"180", "60", "3", "0.3333", "2.0001"},
        {"60", "120", "5", "2", "0"},      {"60", "0", "5", "0", "5"},
        {"0", "60", "0", NULL, "0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Efficiency efficiency;
        Decimal ratio;
        Error error;
        assert_ok(line_efficiency(METER_GAUGE, MINUTE, 1, testing_decimal(cases[i].sum), testing_decimal(cases[i].used),
                                  testing_decimal(cases[i].amount), &efficiency, &error),
                  &error);
        assert_int_equal(efficiency_ratio(&efficiency, &ratio), cases[i].ratio != NULL);
        if (cases[i].ratio)
            assert_decimal(ratio, cases[i].ratio);
        assert_decimal(efficiency.wasted, cases[i].wasted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_rounded_twice_half_to_even),
        cmocka_unit_test(a_total_is_the_sum_of_its_rounded_lines),
        cmocka_unit_test(the_first_override_that_matches_in_every_part_holds),
        cmocka_unit_test(an_override_may_ask_for_a_dimension_a_cluster_or_a_time),
        cmocka_unit_test(waste_is_the_unused_share_of_the_amount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
