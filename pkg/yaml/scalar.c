#include "yaml/scalar.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/crypto.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define IS_AMONG(text, words) (text_index(text, words, COUNT_OF(words)) >= 0)

static const char *const NULLS[] = {"", "~", "null", "Null", "NULL"};
static const char *const TRUTHS[] = {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"};
static const char *const FALSEHOODS[] = {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"};
static const char *const INFINITIES[] = {".inf", ".Inf", ".INF"};
static const char *const NANS[] = {".nan", ".NaN", ".NAN"};

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

/* Go's forms: 12, 0x1F, 0b11, 0o17 and 017. */
static bool read_integer(const char *text, double *number)
{
    const char *digits = skip_sign(text), *alphabet = DIGITS;
    int base = *digits == '0' ? 8 : 10;
    if (base == 8 && digits[1] && strchr("xXbBoO", digits[1])) {
        base = strchr("xX", digits[1]) ? 16 : strchr("bB", digits[1]) ? 2 : 8;
        alphabet = DIGITS "abcdefABCDEF";
        digits += 2;
    }
    if (!*digits || digits[strspn(digits, alphabet)] || (base != 16 && digits[strspn(digits, DIGITS)]))
        return false;
    char *end;
    errno = 0;
    double magnitude = (double)strtoull(digits, &end, base);
    *number = *text == '-' ? 0 - magnitude : magnitude;
    return !*end && !errno;
}

static bool read_float(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return !text[strspn(text, DIGITS "+-.eE")] && end != text && !*end && isfinite(*number);
}

static bool read_number(const char *text, double *number)
{
    if (!strchr(DIGITS "+-.", *text) || text_after(text, "._"))
        return false;
    if (IS_AMONG(skip_sign(text), INFINITIES) || IS_AMONG(text, NANS)) {
        *number = NAN;
        return true;
    }
    AUTO(buffer_done) Buffer bare = {0};
    for (const char *at = text; *at; at++)
        if (*at != '_')
            buffer_add_char(&bare, *at);
    return read_integer(buffer_text(&bare), number) || read_float(buffer_text(&bare), number);
}

static cJSON *decode_plain(const char *text, Error *error)
{
    double number;
    if (IS_AMONG(text, NULLS))
        return cJSON_CreateNull();
    if (IS_AMONG(text, TRUTHS) || IS_AMONG(text, FALSEHOODS))
        return cJSON_CreateBool(IS_AMONG(text, TRUTHS));
    if (!read_number(text, &number))
        return cJSON_CreateString(text);
    if (isfinite(number))
        return cJSON_CreateNumber(number);
    error_fill(error, ERROR_INVALID, "%s is not a number that JSON has; quote it if it is text", text);
    return NULL;
}

static cJSON *decode_binary(const char *text, Error *error)
{
    AUTO(buffer_done) Buffer bytes = {0};
    if (base64_decode(text, &bytes, error) == 0 && strlen(buffer_text(&bytes)) == bytes.length)
        return cJSON_CreateString(buffer_text(&bytes));
    error_fill(error, ERROR_INVALID, "a !!binary value must be base64 of text without NUL");
    return NULL;
}

cJSON *scalar_decode(const char *text, const char *tag, bool plain, Error *error)
{
    static const struct {
        const char *name;
        int types;
    } tags[] = {
        {"null", cJSON_NULL}, {"bool", cJSON_True | cJSON_False}, {"int", cJSON_Number}, {"float", cJSON_Number}};

    if (!tag && plain)
        return decode_plain(text, error);
    const char *name = text_after(tag, "tag:yaml.org,2002:");
    if (text_equal(name, "binary"))
        return decode_binary(text, error);
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (!text_equal(name, tags[i].name))
            continue;
        AUTO(json_freep) cJSON *value = decode_plain(text, error);
        if (value && value->type & tags[i].types)
            return TAKE(value);
        error_fill(error, ERROR_INVALID, "\"%.64s\" is not a !!%s", text, name);
        return NULL;
    }
    return cJSON_CreateString(text);
}

bool scalar_needs_quotes(const char *text)
{
    AUTO(json_freep) cJSON *value = decode_plain(text, &(Error){0});
    if (!cJSON_IsString(value) || text_equal(text, "<<") || text_equal(text, "="))
        return true;
    /* Dates, times in base 60, and numbers too large for kubectl. */
    const char *digits = skip_sign(text);
    return text_after(digits, "0x") || text_after(digits, "0b") ||
           (strspn(digits, DIGITS ".") && !digits[strspn(digits, DIGITS "_:.+- eEtTZ")]);
}
