#include "health/doctor/console.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "billing/price/price.h"

enum { CONSOLE_PLACES = 2, CONSOLE_KEY_LIMIT = 63 };

static const char *const CURRENCIES[] = {"CNY", "USD", "THB", "RUB", "AUD", "CAD", "CHF", "DKK",
                                         "EUR", "GBP", "IDR", "INR", "JPY", "HKD", "SGD"};

static size_t places_of(Decimal price)
{
    DecimalText shown = decimal_format(price);
    const char *point = strchr(shown.text, '.');
    return point ? strlen(point + 1) : 0;
}

static bool is_expressible(const Override *override)
{
    return override->labels.count == 1 && strlen(override->labels.items->name) <= CONSOLE_KEY_LIMIT &&
           !override->projects.count && !override->namespaces.count && !override->dimensions.count &&
           !override->clusters.count && !override_is_timed(override);
}

static void print_price(Decimal price, Buffer *out)
{
    buffer_printf(out, ": %s%s\n", decimal_format_padded(price, CONSOLE_PLACES).text,
                  places_of(price) > CONSOLE_PLACES ? " (too many decimals)" : "");
}

void console_print(const char *category, const Method *method, const Tariff *tariff, const char *currency, Buffer *out)
{
    buffer_printf(out, "  %s / %s, in %s for %s\n    default", category, method->display_name.en, currency,
                  method->unit.en);
    print_price(tariff->price, out);
    ARRAY_FOREACH (override, &tariff->overrides) {
        if (!is_expressible(override))
            continue;
        buffer_add(out, "    ");
        override_describe(override, out);
        print_price(override->price, out);
    }
}

static void judge_places(const Method *method, const Tariff *tariff, Buffer *message)
{
    Decimal finest = tariff->price;
    ARRAY_FOREACH (override, &tariff->overrides)
        if (is_expressible(override) && places_of(override->price) > places_of(finest))
            finest = override->price;
    int64_t factor = 1;
    for (size_t places = places_of(finest); places > CONSOLE_PLACES; places--)
        factor *= 10;
    if (factor > 1)
        buffer_printf(message,
                      "slark's console takes %d decimals, and %s has more. Round it there, or multiply the prices and "
                      "the divisor (now %" PRId64 ") by %" PRId64 " and rename the unit",
                      CONSOLE_PLACES, decimal_format(finest).text, method->divisor, factor);
}

Finding console_judge(const Method *method, const Tariff *tariff, const char *currency, Arena *arena)
{
    AUTO(buffer_done) Buffer message = {0};
    judge_places(method, tariff, &message);
    ARRAY_FOREACH (override, &tariff->overrides) {
        if (is_expressible(override))
            continue;
        buffer_separate(&message, ". ");
        buffer_add(&message, "slark's console prices by one label only, so the override ");
        override_describe(override, &message);
        buffer_add(&message, " holds in the operator's bills alone");
    }
    if (text_index(currency, CURRENCIES, COUNT_OF(CURRENCIES)) < 0) {
        buffer_separate(&message, ". ");
        buffer_printf(&message, "slark cannot show %s, so it will show these amounts in its own currency", currency);
    }
    return (Finding){message.length ? SEVERITY_WARNING : SEVERITY_OK,
                     .message = arena_strdup(arena, buffer_text(&message))};
}
