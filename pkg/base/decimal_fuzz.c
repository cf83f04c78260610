#include <gmp.h>
#include <math.h>

#include "base/decimal.h"
#include "base/fuzzing.h"

enum { EXPONENT_LIMIT = 10000 };

/* The number in units of the last place, with nothing rounded. False if that would take too long. */
static bool read_exactly(const char *text, mpq_t units)
{
    AUTO(buffer_done) Buffer digits = {0};
    long shift = DECIMAL_PLACES;
    for (bool point = false; *text && !strchr("eE", *text); point |= *text++ == '.') {
        shift -= point;
        if (!strchr("+.", *text))
            buffer_add_char(&digits, *text);
    }
    long exponent = *text ? strtol(text + 1, NULL, 10) : 0;
    if (exponent < -EXPONENT_LIMIT || exponent > EXPONENT_LIMIT)
        return false;
    shift += exponent;
    buffer_printf(&digits, "%s%.*d", shift < 0 ? "/1" : "", (int)labs(shift), 0);
    REQUIRE(mpq_set_str(units, digits.data, 10) == 0);
    mpq_canonicalize(units);
    return true;
}

static void require_nearest(const char *text, Decimal value)
{
    mpq_t wanted, miss;
    mpq_inits(wanted, miss, NULL);
    if (read_exactly(text, wanted) && read_exactly(decimal_format(value).text, miss)) {
        mpq_sub(miss, miss, wanted);
        mpq_abs(miss, miss);
        int half = mpq_cmp_ui(miss, 1, 2);
        REQUIRE(half < 0 || (half == 0 && value.units % 2 == 0));
        Decimal strict;
        REQUIRE((decimal_parse(text, DECIMAL_PLACES, &strict, &(Error){0}) == 0) == (mpq_sgn(miss) == 0));
    }
    mpq_clears(wanted, miss, NULL);
}

static void fuzz(char *text, size_t length)
{
    char *end;
    double rough = strtod(text, &end);
    bool is_number = length && end == text + length && strspn(text, "0123456789+-.eE") == length;

    Decimal value, again;
    Error error;
    if (!succeeded(decimal_parse_rounding(text, length, &value, &error), &error)) {
        REQUIRE(is_number ? error.kind == ERROR_TOO_LARGE && fabs(rough) >= 1e20 : error.kind == ERROR_INVALID);
        return;
    }
    REQUIRE(is_number && fabs(rough) <= 1e20);
    require_nearest(text, value);
    DecimalText padded = decimal_format_padded(value, (int)(length % (DECIMAL_PLACES + 1)));
    REQUIRE(decimal_parse(padded.text, DECIMAL_PLACES, &again, &error) == 0 && again.units == value.units);
}
