#include "base/decimal.h"

#include <gmp.h>

#include "base/buffer.h"
#include "base/testing.h"

enum { ROUNDS = 20000 };

static Decimal decimal(const char *text)
{
    Decimal value;
    Error error;
    assert_ok(decimal_parse(text, DECIMAL_PLACES, &value, &error), &error);
    return value;
}

TEST(text_is_read_and_printed)
{
    static const char *const cases[][2] = {
        {"12", "12"},
        {"-0.050", "-0.05"},
        {"+.5", "0.5"},
        {"5.", "5"},
        {"5e-7", "0.0000005"},
        {"0.001E+5", "100"},
        {"-0", "0"},
        {"0e99999999999999999999", "0"},
        {"99999999999999999999.999999999999999999", "99999999999999999999.999999999999999999"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(decimal_format(decimal(cases[i][0])).text, cases[i][1]);
    assert_string_equal(decimal_format_padded(decimal("-1.5"), 3).text, "-1.500");
    assert_string_equal(decimal_format_padded(decimal("0.125"), 2).text, "0.125");
    assert_string_equal(decimal_format(decimal_from_integer(INT64_MIN)).text, "-9223372036854775808");
}

TEST(bad_text_is_refused)
{
    static const char *const malformed[] = {"", ".", "-", "1e", "e1", "1.2.3", " 1", "1 ", "NaN", "+Inf", "0x1", "--1"};
    Decimal value;
    Error error;
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_fails(decimal_parse(malformed[i], 6, &value, &error), &error, "is not a number");
    assert_fails(decimal_parse("0.0000001", 6, &value, &error), &error, "more than 6 decimals");
    assert_fails(decimal_parse("1e-400", 18, &value, &error), &error, "more than 18 decimals");
    assert_fails(decimal_parse("1e20", 6, &value, &error), &error, "too large");
    assert_fails(decimal_scale(decimal("1"), 1, 0, 6, &value, &error), &error, "positive");
}

/* The oracle works on rationals and digit strings, and shares no step with decimal.c. */
typedef struct {
    mpq_t exact;
    Buffer text;
} Sample;

static void sample_done(Sample *sample)
{
    mpq_clear(sample->exact);
    buffer_done(&sample->text);
}

/* Half of the samples use only 0, 5 and 9, which makes ties and carries common. */
static Sample sample_new(uint64_t *seed, unsigned most_whole, unsigned most_decimals)
{
    const char *alphabet = testing_random(seed) % 2 ? "0123456789" : "0000055599";
    uint64_t whole = 1 + testing_random(seed) % most_whole, decimals = testing_random(seed) % (most_decimals + 1);
    Sample sample = {0};
    AUTO(buffer_done) Buffer ratio = {0};
    buffer_add(&ratio, testing_random(seed) % 2 ? "-" : "");
    for (uint64_t i = 0; i < whole + decimals; i++)
        buffer_add_char(&ratio, alphabet[testing_random(seed) % 10]);
    size_t point = ratio.length - decimals;
    buffer_printf(&sample.text, "%.*s.%s", (int)point, ratio.data, ratio.data + point);
    buffer_add(&ratio, "/1");
    while (decimals--)
        buffer_add_char(&ratio, '0');
    mpq_init(sample.exact);
    mpq_set_str(sample.exact, ratio.data, 10);
    mpq_canonicalize(sample.exact);
    return sample;
}

/* In units of the last place: floor(x + 1/2), less one if that was a tie and came out odd. */
static void round_half_even(mpz_t rounded, const mpq_t exact, int places)
{
    mpq_t shifted, half;
    mpq_inits(shifted, half, NULL);
    mpz_ui_pow_ui(mpq_numref(shifted), 10, (unsigned)places);
    mpq_mul(shifted, shifted, exact);
    mpq_set_ui(half, 1, 2);
    mpq_add(shifted, shifted, half);
    mpz_fdiv_q(rounded, mpq_numref(shifted), mpq_denref(shifted));
    if (mpz_cmp_ui(mpq_denref(shifted), 1) == 0 && mpz_odd_p(rounded))
        mpz_sub_ui(rounded, rounded, 1);
    mpq_clears(shifted, half, NULL);
}

static void assert_rounded(int status, const Decimal *result, const mpq_t exact, int places)
{
    mpz_t rounded;
    mpz_init(rounded);
    round_half_even(rounded, exact, places);
    bool negative = mpz_sgn(rounded) < 0;
    mpz_abs(rounded, rounded);
    char digits[128];
    int whole = gmp_snprintf(digits, sizeof digits, "%0*Zd", places + 1, rounded) - places;
    mpz_clear(rounded);

    assert_int_equal(status, whole > 20 ? -1 : 0);
    AUTO(buffer_done) Buffer expected = {0};
    buffer_printf(&expected, "%s%.*s%s%s", negative ? "-" : "", whole, digits, places ? "." : "", digits + whole);
    if (status == 0)
        assert_string_equal(decimal_format_padded(*result, places).text, expected.data);
}

TEST(parsing_rounds_as_the_oracle_does)
{
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO(sample_done) Sample sample = sample_new(&seed, 22, 24);
        int exponent = (int)(testing_random(&seed) % 21) - 10;
        buffer_printf(&sample.text, "e%d", exponent);
        mpz_ptr scaled = exponent < 0 ? mpq_denref(sample.exact) : mpq_numref(sample.exact);
        for (int i = 0; i < abs(exponent); i++)
            mpz_mul_ui(scaled, scaled, 10);
        mpq_canonicalize(sample.exact);
        Decimal value;
        int status = decimal_parse_rounding(sample.text.data, sample.text.length, &value, &(Error){0});
        assert_rounded(status, &value, sample.exact, DECIMAL_PLACES);
    }
}

TEST(sums_and_order_agree_with_the_oracle)
{
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO(sample_done) Sample left = sample_new(&seed, 20, 18);
        AUTO(sample_done) Sample right = sample_new(&seed, 20, 18);
        Decimal sum = decimal(left.text.data), other = decimal(right.text.data);
        int order = mpq_cmp(left.exact, right.exact);
        assert_int_equal(decimal_compare(sum, other), (order > 0) - (order < 0));
        mpq_sub(left.exact, left.exact, right.exact);
        int status = decimal_add(&sum, decimal_negate(other), &(Error){0});
        assert_rounded(status, &sum, left.exact, DECIMAL_PLACES);
        assert_true(status == 0 || sum.units == decimal(left.text.data).units);
    }
}

TEST(products_agree_with_the_oracle)
{
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO(sample_done) Sample left = sample_new(&seed, 20, 18);
        AUTO(sample_done) Sample right = sample_new(&seed, round % 2 ? 20 : 2, round % 2 ? 18 : 2);
        int places = (int)(testing_random(&seed) % (DECIMAL_PLACES + 1));
        Decimal product;
        int status = decimal_multiply(decimal(left.text.data), decimal(right.text.data), places, &product, &(Error){0});
        mpq_mul(left.exact, left.exact, right.exact);
        assert_rounded(status, &product, left.exact, places);
    }
}

TEST(scaling_agrees_with_the_oracle)
{
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO(sample_done) Sample sample = sample_new(&seed, 20, 18);
        long numerator = (long)(testing_random(&seed) % 7201) - 3600;
        uint64_t bits = testing_random(&seed), divisor = 1 + (bits >> (11 + testing_random(&seed) % 53));
        uint64_t seconds = round % 2 ? 216000 : 2;
        int places = (int)(testing_random(&seed) % (DECIMAL_PLACES + 1));
        Decimal result;
        int status = decimal_scale(decimal(sample.text.data), numerator, (DecimalUnits)divisor * seconds, places,
                                   &result, &(Error){0});
        mpz_mul_si(mpq_numref(sample.exact), mpq_numref(sample.exact), numerator);
        mpz_mul_ui(mpq_denref(sample.exact), mpq_denref(sample.exact), divisor);
        mpz_mul_ui(mpq_denref(sample.exact), mpq_denref(sample.exact), seconds);
        mpq_canonicalize(sample.exact);
        assert_rounded(status, &result, sample.exact, places);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_read_and_printed),          cmocka_unit_test(bad_text_is_refused),
        cmocka_unit_test(parsing_rounds_as_the_oracle_does), cmocka_unit_test(sums_and_order_agree_with_the_oracle),
        cmocka_unit_test(products_agree_with_the_oracle),    cmocka_unit_test(scaling_agrees_with_the_oracle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
