#include "base/fraction.h"

#include "base/testing.h"

static Decimal number(const char *text)
{
    Decimal value = {0};
    Error error;
    assert_ok(decimal_parse(text, DECIMAL_PLACES, &value, &error), &error);
    return value;
}

TEST(a_quotient_is_rounded_once)
{
    static const struct {
        const char *numerator, *denominator;
        int places;
        const char *even, *down;
    } cases[] = {
        {"1", "8", 2, "0.12", "0.12"},    {"3", "8", 2, "0.38", "0.37"},
        {"-1", "8", 2, "-0.12", "-0.13"}, {"-3", "8", 2, "-0.38", "-0.38"},
        {"5", "2", 0, "2", "2"},          {"2", "3", 18, "0.666666666666666667", "0.666666666666666666"},
        {"-1", "1000", 2, "0", "-0.01"},  {"1e19", "0.2", 4, "50000000000000000000", "50000000000000000000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(workings_done) Workings workings = {0};
        Fraction value = fraction_divide(&workings, fraction_of(&workings, number(cases[i].numerator)),
                                         fraction_of(&workings, number(cases[i].denominator)));
        Decimal result;
        Error error;
        assert_ok(fraction_round(value, cases[i].places, ROUND_HALF_EVEN, &result, &error), &error);
        assert_string_equal(decimal_format(result).text, cases[i].even);
        assert_ok(fraction_round(value, cases[i].places, ROUND_DOWN, &result, &error), &error);
        assert_string_equal(decimal_format(result).text, cases[i].down);
    }
}

TEST(a_result_past_a_decimal_fails)
{
    AUTO(workings_done) Workings workings = {0};
    Fraction large = fraction_of(&workings, number("1e19"));
    Decimal result;
    Error error;
    assert_int_equal(fraction_round(fraction_multiply(&workings, large, large), 2, ROUND_HALF_EVEN, &result, &error),
                     -1);
    assert_int_equal(error.kind, ERROR_TOO_LARGE);
}

TEST(a_printed_product_has_every_digit)
{
    static const char *const cases[][3] = {
        {"0.1", "3", "0.3"},
        {"0", "5", "0"},
        {"2.5", "-4", "-10"},
        {"0.000000000001", "0.016666667", "0.000000000000016666667"},
        {"99999999999999999999.999999999999999999", "99999999999999999999.999999999999999999",
         "9999999999999999999999999999999999999800.000000000000000000000000000000000001"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(buffer_done) Buffer text = {0};
        decimal_print_product(number(cases[i][0]), number(cases[i][1]), &text);
        assert_string_equal(buffer_text(&text), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quotient_is_rounded_once),
        cmocka_unit_test(a_result_past_a_decimal_fails),
        cmocka_unit_test(a_printed_product_has_every_digit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
