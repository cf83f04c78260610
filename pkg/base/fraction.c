#include "base/fraction.h"

#include <string.h>

#include "base/alloc.h"

__extension__ typedef unsigned __int128 Magnitude;

static void set_units(mpz_ptr integer, Decimal value)
{
    Magnitude magnitude = value.units < 0 ? -(Magnitude)value.units : (Magnitude)value.units;
    mpz_import(integer, 1, 1, sizeof magnitude, 0, 0, &magnitude);
    if (value.units < 0)
        mpz_neg(integer, integer);
}

static mpq_ptr fresh(Workings *workings)
{
    mpq_ptr value = *ARRAY_PUSH(workings) = xcalloc(1, sizeof *value);
    mpq_init(value);
    return value;
}

Fraction fraction_of(Workings *workings, Decimal value)
{
    mpq_ptr result = fresh(workings);
    set_units(mpq_numref(result), value);
    mpz_ui_pow_ui(mpq_denref(result), 10, DECIMAL_PLACES);
    mpq_canonicalize(result);
    return result;
}

Fraction fraction_of_integer(Workings *workings, int64_t value)
{
    mpq_ptr result = fresh(workings);
    mpq_set_si(result, value, 1);
    return result;
}

static Fraction apply(Workings *workings, void (*operation)(mpq_ptr, Fraction, Fraction), Fraction left, Fraction right)
{
    mpq_ptr result = fresh(workings);
    operation(result, left, right);
    return result;
}

Fraction fraction_add(Workings *workings, Fraction left, Fraction right)
{
    return apply(workings, mpq_add, left, right);
}

Fraction fraction_subtract(Workings *workings, Fraction left, Fraction right)
{
    return apply(workings, mpq_sub, left, right);
}

Fraction fraction_multiply(Workings *workings, Fraction left, Fraction right)
{
    return apply(workings, mpq_mul, left, right);
}

Fraction fraction_divide(Workings *workings, Fraction left, Fraction right)
{
    return apply(workings, mpq_div, left, right);
}

Fraction fraction_negate(Workings *workings, Fraction value)
{
    mpq_ptr result = fresh(workings);
    mpq_neg(result, value);
    return result;
}

Fraction fraction_least(Fraction left, Fraction right)
{
    return mpq_cmp(left, right) <= 0 ? left : right;
}

void workings_done(Workings *workings)
{
    ARRAY_FOREACH (value, workings) {
        mpq_clear(*value);
        free(*value);
    }
    array_done(workings);
}

int fraction_round(Fraction value, int places, Rounding rounding, Decimal *result, Error *error)
{
    mpz_t whole, rest;
    mpz_inits(whole, rest, NULL);
    mpz_ui_pow_ui(whole, 10, (unsigned long)places);
    mpz_mul(whole, whole, mpq_numref(value));
    mpz_fdiv_qr(whole, rest, whole, mpq_denref(value));
    mpz_mul_2exp(rest, rest, 1);
    int half = mpz_cmp(rest, mpq_denref(value));
    if (rounding == ROUND_HALF_EVEN && (half > 0 || (half == 0 && mpz_odd_p(whole))))
        mpz_add_ui(whole, whole, 1);

    AUTO(freep) char *digits = mpz_get_str(NULL, 10, whole);
    mpz_clears(whole, rest, NULL);
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%se-%d", digits, places);
    return decimal_parse_rounding(text.data, text.length, result, error);
}

void decimal_print_product(Decimal left, Decimal right, Buffer *out)
{
    enum { PLACES = 2 * DECIMAL_PLACES, DIGITS = 2 * 39 };
    char digits[DIGITS + 2];
    mpz_t product, factor;
    mpz_inits(product, factor, NULL);
    set_units(product, left);
    set_units(factor, right);
    mpz_mul(product, product, factor);
    buffer_add(out, mpz_sgn(product) < 0 ? "-" : "");
    mpz_abs(product, product);
    size_t end = (size_t)gmp_snprintf(digits, sizeof digits, "%0*Zd", PLACES + 1, product), point = end - PLACES;
    mpz_clears(product, factor, NULL);

    while (end > point && digits[end - 1] == '0')
        end--;
    buffer_append(out, digits, point);
    buffer_add(out, end > point ? "." : "");
    buffer_append(out, digits + point, end - point);
}
