/* Figures, hours and months, as every kind writes them. */
#include <string.h>

#include "api/private.h"
#include "base/text.h"
#include "base/zone.h"

enum { FIRST_YEAR = 2000, LAST_YEAR = 9999 };

/* A double keeps this many. */
enum { EXACT_DIGITS = 15 };

static int significant_digits(const char *number)
{
    int seen = 0, significant = 0;
    for (number += strspn(number, "-0."); *number && *number != 'e'; number++) {
        seen += *number != '.';
        significant = *number == '0' || *number == '.' ? significant : seen;
    }
    return significant;
}

static bool is_plain_decimal(const char *text)
{
    const char *rest = text + strspn(text, DIGITS);
    size_t decimals = *rest == '.' ? strspn(rest + 1, DIGITS) : 0;
    return rest > text && decimals <= PRICE_PLACES && !rest[decimals ? decimals + 1 : 0];
}

/* Why text is no number, as people write figures outside of YAML. */
static const char *figure_fault(const char *text)
{
    if (!strpbrk(text, DIGITS))
        return "write one such as \"0.05\"";
    if (strchr(text, ','))
        return "it has a comma; write a point before the decimals, and nothing between thousands";
    if (strchr(text, '%'))
        return "leave out the percent sign";
    if (strchr(text, '.') != strrchr(text, '.'))
        return "it has several points; write nothing between thousands";
    if (*text == '(' || text_ends_with(text, "-") || text_after(text, "−") || text_after(text, "–"))
        return "only a plain - in front makes it negative";
    return "write only digits and a point, with no currency sign, unit, space or curly quote";
}

Decimal field_decimal(Field field, bool may_be_negative)
{
    Decimal price = {0};
    if (!field.json)
        return price;
    AUTO(buffer_done) Buffer digits = {0};
    bool number = cJSON_IsNumber(field.json);
    if (number)
        json_print_number(field.json->valuedouble, &digits);
    else if (cJSON_IsString(field.json))
        buffer_add(&digits, field_text(field, LITERAL_LENGTH));
    else
        field_refuse(field, "must be a decimal number such as \"0.05\"");

    Error error;
    const char *text = buffer_text(&digits);
    if (number && significant_digits(text) > EXACT_DIGITS)
        field_refuse(field, "a number of more than %d digits is not kept exactly; put it in quotes", EXACT_DIGITS);
    else if (decimal_parse_rounding(text, digits.length, &price, &error) < 0 && error.kind == ERROR_INVALID)
        field_refuse(field, "%s: %s", error.message, figure_fault(text));
    else if (decimal_parse(text, PRICE_PLACES, &price, &error) < 0)
        field_refuse(field, "%s", error.message);
    else if (price.units < 0 && !may_be_negative)
        field_refuse(field, "must not be negative");
    else if (!number && !is_plain_decimal(text + (*text == '-')))
        field_refuse(field, "\"%s\" must be plain digits with up to %d decimals, such as \"0.05\"", text, PRICE_PLACES);
    return price;
}

Decimal field_positive(Field field)
{
    Decimal value = field_decimal(field, false);
    if (field.json && !value.units)
        field_refuse(field, "must be more than 0");
    return value;
}

static bool has_fraction(const char *time)
{
    const char *point = strchr(time, '.');
    return point && strspn(point + 1, "0") < strspn(point + 1, DIGITS);
}

/* The ledger keeps hours in UTC and reads them back here, so the bounds are on the moment and not on its spelling. East
 * of UTC, a year begins up to a day earlier. */
int64_t field_hour(Field field, const char *zone)
{
    if (!field.json)
        return UNDATED;
    Error error;
    Date date;
    int64_t moment;
    const char *text = field_name(field, LITERAL_LENGTH, ""), *time = date_scan(text, &date);
    if (zone_parse(zone, text, &moment, &error) < 0)
        field_refuse(field, "%s", error.message);
    else if (moment <= date_in_utc((Date){FIRST_YEAR, 1, 1}) - DAY)
        field_refuse(field, "%s is before the year %d", text, FIRST_YEAR);
    else if (moment >= date_in_utc((Date){LAST_YEAR + 1, 1, 1}))
        field_refuse(field, "%s is after the year %d in UTC", text, LAST_YEAR);
    else if (!text_empty(time) && (moment % HOUR || has_fraction(time)))
        field_refuse(field, "%s is not a whole hour in UTC, as %s is", text, timestamp_format(hour_of(moment)).text);
    else if (strpbrk(text, " tz"))
        field_refuse(field, "write \"%s\" as %s", text, timestamp_format(moment).text);
    else
        return hour_from(moment);
    return UNDATED;
}

YearMonth field_month(Field field)
{
    if (!field.json)
        return NO_MONTH;
    const char *text = field_text(field, LITERAL_LENGTH);
    YearMonth month = month_parse(text);
    if (month < FIRST_YEAR * 12)
        field_refuse(field, "\"%s\" is not a month such as \"2026-11\"", text);
    return month;
}

void field_require_later(Field parent, int64_t from, int64_t to)
{
    Field end = field_optional(parent, "to");
    if (end.json && to <= from)
        field_refuse(end, "must be after from; it is exclusive");
}
