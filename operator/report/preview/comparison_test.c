#include "report/preview/comparison.h"

#include "billing/meter/testing.h"

TEST(a_total_may_move_by_the_percentage_and_no_more)
{
    static const struct {
        const char *billed, *preview, *currency, *percent;
        bool passes;
    } cases[] = {
        {"100", "120", "USD", "20", true}, {"100", "120.000001", "USD", "20", false},
        {"100", "80", "USD", "20", true},  {"100", "79.999999", "USD", "20", false},
        {"100", "100", "USD", "0", true},  {"0", "0.000001", "USD", "1000", false},
        {"0", "0", "USD", "0", true},      {"100", "100", "EUR", "1000", false},
        {"9e19", "1", "USD", "500", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(comparison_done) Comparison comparison = {0};
        const Strings cells = {(const char *[]){"", "team"}, .count = 2};
        Error error;
        assert_ok(comparison_add(&comparison, SIDE_BILLED, &cells, "USD", testing_decimal(cases[i].billed), &error),
                  &error);
        assert_ok(comparison_add(&comparison, SIDE_PREVIEW, &cells, cases[i].currency,
                                 testing_decimal(cases[i].preview), &error),
                  &error);
        assert_int_equal(comparison_check(&comparison, testing_decimal(cases[i].percent), &error) == 0,
                         cases[i].passes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_total_may_move_by_the_percentage_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
