#include "finance/budget/standing.h"

#include "base/timestamp.h"

enum { PERCENT_PLACES = 2 };

static int64_t start_of(const SpentHours *hours, size_t place)
{
    return hours->origin + (int64_t)place * HOUR;
}

size_t spent_hours_reach(SpentHours *hours, int64_t start)
{
    while (start_of(hours, hours->flags.count) <= start) {
        ARRAY_PUSH(&hours->amounts);
        ARRAY_PUSH(&hours->flags);
    }
    return (size_t)((start - hours->origin) / HOUR);
}

void spent_hours_clear(SpentHours *hours, HourRange range)
{
    size_t place = range.from > hours->origin ? (size_t)((range.from - hours->origin) / HOUR) : 0;
    for (; place < hours->flags.count && start_of(hours, place) < range.to; place++) {
        hours->amounts.items[place] = (Decimal){0};
        hours->flags.items[place] = 0;
    }
}

void spent_hours_done(SpentHours *hours)
{
    array_done(&hours->amounts);
    array_done(&hours->flags);
}

/* The last measured hours, which may be from before the period. */
typedef struct {
    Decimal sum;
    int64_t count;
} Pace;

static int find_pace(const SpentHours *hours, Pace *pace, Error *error)
{
    for (size_t place = hours->flags.count; place-- && pace->count < FORECAST_HOURS;) {
        if (!(hours->flags.items[place] & SPENT_MEASURED))
            continue;
        pace->count++;
        if (decimal_add(&pace->sum, hours->amounts.items[place], error) < 0)
            return -1;
    }
    return 0;
}

/* The period's hours that are not yet measured. Those that never will be, as before billFrom, are not among them. */
typedef struct {
    int64_t behind;  /* how many have ended, and are still tried */
    HourRange ahead; /* the others */
} Rest;

static int sum_period(const Budget *budget, HourRange period, const SpentHours *hours, int64_t now, Rest *rest,
                      Standing *standing, Error *error)
{
    for (size_t place = 0; place < hours->flags.count; place++) {
        const int64_t start = start_of(hours, place);
        const uint8_t flags = hours->flags.items[place];
        if (start < period.from || start >= period.to)
            continue;
        if (flags & SPENT_OVERFLOWED)
            return error_set(error, ERROR_TOO_LARGE, "an hour's total is too large");
        if (decimal_add(&standing->spent, hours->amounts.items[place], error) < 0)
            return -1;
        if (budget && !standing->exhausted && decimal_compare(standing->spent, budget->amount) >= 0) {
            standing->exhausted = true;
            standing->exhausted_at = start + HOUR;
        }
        standing->incomplete_hours += (flags & (SPENT_INCOMPLETE | SPENT_UNCOUNTED)) && start + HOUR <= now;
        standing->uncounted |= (flags & SPENT_UNCOUNTED) != 0;
        rest->behind += (flags & (SPENT_MEASURED | SPENT_AWAITED)) == SPENT_AWAITED && start < rest->ahead.from;
    }
    return 0;
}

static int forecast_after(Decimal spent, const Pace *pace, int64_t hours, Decimal *forecast, Error *error)
{
    *forecast = (Decimal){0};
    if (pace->count && decimal_scale(pace->sum, hours, pace->count, AMOUNT_PLACES, forecast, error) < 0)
        return -1;
    return decimal_add(forecast, spent, error);
}

/* The forecast at the period's end is known to reach the amount. */
static int64_t find_exhaustion(Decimal amount, Decimal spent, const Pace *pace, const Rest *rest)
{
    int64_t early = 0, late = (rest->ahead.to - rest->ahead.from) / HOUR;
    while (early < late) {
        const int64_t middle = early + (late - early) / 2;
        Decimal forecast;
        (void)forecast_after(spent, pace, rest->behind + middle, &forecast, &(Error){0});
        if (decimal_compare(forecast, amount) >= 0)
            late = middle;
        else
            early = middle + 1;
    }
    return rest->ahead.from + late * HOUR;
}

static int measure_against(const Budget *budget, Standing *standing, Error *error)
{
    const Decimal whole = decimal_from_integer(100), nearly = {whole.units - whole.units / 10000};
    const DecimalUnits amount = budget->amount.units;
    if (decimal_scale(standing->spent, whole.units, amount, PERCENT_PLACES, &standing->percent, error) < 0)
        return -1;
    if (!standing->exhausted && decimal_compare(standing->percent, nearly) > 0)
        standing->percent = nearly;
    ARRAY_FOREACH (threshold, &budget->thresholds) {
        Decimal part;
        standing->passed += decimal_scale(budget->amount, *threshold, 100, DECIMAL_PLACES, &part, &(Error){0}) == 0 &&
                            decimal_compare(standing->spent, part) >= 0;
    }
    return 0;
}

int standing_reckon(const Budget *budget, HourRange period, const SpentHours *hours, int64_t now, Standing *standing,
                    Error *error)
{
    *standing = (Standing){0};
    Pace pace = {0};
    if (find_pace(hours, &pace, error) < 0)
        return -1;
    const int64_t present = hour_of(now) < period.to ? hour_of(now) : period.to;
    Rest rest = {.ahead = {present > period.from ? present : period.from, period.to}};
    if (sum_period(budget, period, hours, now, &rest, standing, error) < 0)
        return -1;
    const int64_t left = rest.behind + (rest.ahead.to - rest.ahead.from) / HOUR;
    if (forecast_after(standing->spent, &pace, left, &standing->forecast, error) < 0)
        return -1;
    if (!budget)
        return 0;
    if (!standing->exhausted && decimal_compare(standing->forecast, budget->amount) >= 0)
        standing->exhausted_at = find_exhaustion(budget->amount, standing->spent, &pace, &rest);
    return measure_against(budget, standing, error);
}
