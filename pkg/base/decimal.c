#include "base/decimal.h"

#include <gmp.h>
#include <string.h>

#define ONE ((DecimalUnits)1000000000000000000)
#define LIMIT (ONE * ONE * 100)

enum { SIGNIFICANT_DIGITS = 38 };

__extension__ typedef unsigned __int128 Magnitude;

static Magnitude magnitude_of(DecimalUnits units)
{
    return units < 0 ? -(Magnitude)units : (Magnitude)units;
}

static DecimalUnits power_of_ten(int exponent)
{
    DecimalUnits power = 1;
    for (; exponent >= DECIMAL_PLACES; exponent -= DECIMAL_PLACES)
        power *= ONE;
    int64_t rest = 1;
    while (exponent-- > 0)
        rest *= 10;
    return power * rest;
}

static int out_of_range(Error *error)
{
    return error_set(error, ERROR_TOO_LARGE, "the number is too large: the limit is 20 digits before the point");
}

Decimal decimal_from_integer(int64_t value)
{
    return (Decimal){value * ONE};
}

/* A number as it is written: its digits, of which `whole` come before the point once the exponent is applied. */
typedef struct {
    const char *digits, *end; /* from the first that is not 0; may hold the point */
    long whole;
    bool negative;
} Literal;

static bool is_digit(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

static const char *scan_sign(const char *at, const char *end, bool *negative)
{
    *negative = at < end && *at == '-';
    return at + (*negative || (at < end && *at == '+'));
}

static bool scan_literal(const char *at, const char *end, Literal *literal)
{
    bool point = false, any = false, negative = false;
    for (at = scan_sign(at, end, &literal->negative); is_digit(at, end) || (at < end && *at == '.' && !point); at++) {
        if (*at == '.') {
            point = true;
            continue;
        }
        any = true;
        if (!literal->digits && *at != '0')
            literal->digits = at;
        literal->whole += literal->digits ? !point : -point;
    }
    literal->end = at;
    if (at == end || (*at != 'e' && *at != 'E'))
        return any && at == end;

    long exponent = 0;
    const char *first = scan_sign(at + 1, end, &negative);
    for (at = first; is_digit(at, end); at++)
        exponent = exponent < INT32_MAX ? exponent * 10 + (*at - '0') : exponent;
    literal->whole += negative ? -exponent : exponent;
    return any && at > first && at == end;
}

/* Nearly every number is a few digits with perhaps a point, which 64 bits can gather. */
static bool parse_plain(const char *text, size_t length, Decimal *result)
{
    static const int64_t scales[] = {1000000000000000000,
                                     100000000000000000,
                                     10000000000000000,
                                     1000000000000000,
                                     100000000000000,
                                     10000000000000,
                                     1000000000000,
                                     100000000000,
                                     10000000000,
                                     1000000000,
                                     100000000,
                                     10000000,
                                     1000000,
                                     100000,
                                     10000,
                                     1000,
                                     100,
                                     10,
                                     1};
    if (!length || length > DECIMAL_PLACES || *text == '.')
        return false;
    int64_t digits = 0;
    size_t point = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] >= '0' && text[i] <= '9')
            digits = digits * 10 + (text[i] - '0');
        else if (text[i] == '.' && !point)
            point = i;
        else
            return false;
    }
    result->units = (DecimalUnits)digits * scales[point ? length - 1 - point : 0];
    return true;
}

/* Sets `exact` if nothing was rounded away. */
static int parse(const char *text, size_t length, Decimal *result, bool *exact, Error *error)
{
    if ((*exact = parse_plain(text, length, result)))
        return 0;
    Literal literal = {0};
    if (!scan_literal(text, text + length, &literal))
        return error_set(error, ERROR_INVALID, "\"%.*s\" is not a number", length > 64 ? 64 : (int)length, text);

    /* How many digits are still wanted before the rounding position. */
    long wanted = literal.digits ? literal.whole + DECIMAL_PLACES : 0;
    if (wanted > SIGNIFICANT_DIGITS)
        return out_of_range(error);
    DecimalUnits units = 0;
    int first_dropped = 0;
    bool more_dropped = false;
    for (const char *at = literal.digits; at && at < literal.end; at++) {
        if (*at == '.')
            continue;
        if (wanted > 0)
            units = units * 10 + (*at - '0');
        else if (wanted == 0)
            first_dropped = *at - '0';
        else
            more_dropped |= *at != '0';
        wanted--;
    }
    units *= power_of_ten(wanted > 0 ? (int)wanted : 0);
    units += first_dropped > 5 || (first_dropped == 5 && (more_dropped || units % 2));
    if (units >= LIMIT)
        return out_of_range(error);
    *exact = !first_dropped && !more_dropped;
    result->units = literal.negative ? -units : units;
    return 0;
}

int decimal_parse_rounding(const char *text, size_t length, Decimal *result, Error *error)
{
    bool exact;
    return parse(text, length, result, &exact, error);
}

int decimal_parse(const char *text, int places, Decimal *result, Error *error)
{
    Decimal value;
    bool exact;
    if (parse(text, strlen(text), &value, &exact, error) < 0)
        return -1;
    if (!exact || value.units % power_of_ten(DECIMAL_PLACES - places))
        return error_set(error, ERROR_INVALID, "%.64s has more than %d decimals", text, places);
    *result = value;
    return 0;
}

DecimalText decimal_format_padded(Decimal value, int places)
{
    Magnitude magnitude = magnitude_of(value.units), whole = magnitude / ONE;
    uint64_t fraction = (uint64_t)(magnitude - whole * ONE);
    DecimalText result;
    char *end = result.text + sizeof result.text - 1, *at = end;
    *end = '\0';
    for (int place = fraction ? DECIMAL_PLACES : places; place > 0; place--, fraction /= 10)
        if (at < end || fraction % 10 || place <= places)
            *--at = (char)('0' + fraction % 10);
    if (at < end)
        *--at = '.';
    for (; whole > UINT64_MAX; whole /= 10)
        *--at = (char)('0' + whole % 10);
    uint64_t narrow = (uint64_t)whole; /* which divides several times faster */
    do
        *--at = (char)('0' + narrow % 10);
    while (narrow /= 10);
    if (value.units < 0)
        *--at = '-';
    memmove(result.text, at, (size_t)(end - at) + 1);
    return result;
}

DecimalText decimal_format(Decimal value)
{
    return decimal_format_padded(value, 0);
}

int decimal_compare(Decimal left, Decimal right)
{
    return (left.units > right.units) - (left.units < right.units);
}

Decimal decimal_negate(Decimal value)
{
    return (Decimal){-value.units};
}

int decimal_add(Decimal *sum, Decimal value, Error *error)
{
    DecimalUnits total;
    if (__builtin_add_overflow(sum->units, value.units, &total) || magnitude_of(total) >= LIMIT)
        return out_of_range(error);
    sum->units = total;
    return 0;
}

static void wide_set_product(mpz_t product, Magnitude left, Magnitude right)
{
    mpz_t factor;
    mpz_init(factor);
    mpz_import(product, 1, 1, sizeof left, 0, 0, &left);
    mpz_import(factor, 1, 1, sizeof right, 0, 0, &right);
    mpz_mul(product, product, factor);
    mpz_clear(factor);
}

/* (a × b) ÷ (c × d), half to even, with products of up to 256 bits. False if the quotient does not fit. */
static bool wide_divide(Magnitude a, Magnitude b, Magnitude c, Magnitude d, Magnitude *result)
{
    Magnitude top, bottom;
    if (!__builtin_mul_overflow(a, b, &top) && !__builtin_mul_overflow(c, d, &bottom)) {
        Magnitude whole = top / bottom, rest = top - whole * bottom;
        *result = whole + (rest > bottom - rest || (rest == bottom - rest && whole % 2));
        return true;
    }
    mpz_t quotient, divisor, remainder;
    mpz_inits(quotient, divisor, remainder, NULL);
    wide_set_product(quotient, a, b);
    wide_set_product(divisor, c, d);
    mpz_tdiv_qr(quotient, remainder, quotient, divisor);
    mpz_mul_2exp(remainder, remainder, 1);
    int half = mpz_cmp(remainder, divisor);
    if (half > 0 || (half == 0 && mpz_odd_p(quotient)))
        mpz_add_ui(quotient, quotient, 1);
    bool fits = mpz_sizeinbase(quotient, 2) <= 128;
    *result = 0;
    if (fits)
        mpz_export(result, NULL, 1, sizeof *result, 0, 0, quotient);
    mpz_clears(quotient, divisor, remainder, NULL);
    return fits;
}

int decimal_scale(Decimal value, DecimalUnits numerator, DecimalUnits denominator, int places, Decimal *result,
                  Error *error)
{
    if (denominator <= 0)
        return error_set(error, ERROR_INVALID, "the divisor must be positive");
    DecimalUnits last_place = power_of_ten(DECIMAL_PLACES - places);
    Magnitude count;
    if (!wide_divide(magnitude_of(value.units), magnitude_of(numerator), denominator, last_place, &count) ||
        count >= (Magnitude)(LIMIT / last_place))
        return out_of_range(error);
    result->units = (DecimalUnits)count * ((value.units < 0) != (numerator < 0) ? -last_place : last_place);
    return 0;
}

int decimal_multiply(Decimal left, Decimal right, int places, Decimal *product, Error *error)
{
    return decimal_scale(left, right.units, ONE, places, product, error);
}
