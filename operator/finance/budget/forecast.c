#include "finance/budget/forecast.h"

#include "base/month.h"
#include "finance/budget/spendings.h"
#include "report/scan.h"

typedef struct {
    const char *model, *currency;
    YearMonth month;
    HourRange period;
    SpentHours hours;
    int64_t last_start;
    bool charged;
} Course;

typedef struct {
    int64_t now;
    Arena arena;
    Map courses;
    Course *course; /* of the hour that is being read, or NULL if that is too early */
    Buffer key;
} Forecasts;

static void forecasts_done(Forecasts *forecasts)
{
    MAP_FOREACH (entry, &forecasts->courses)
        spent_hours_done(&((Course *)entry->value)->hours);
    map_done_values(&forecasts->courses);
    buffer_done(&forecasts->key);
    arena_done(&forecasts->arena);
}

Bound forecasts_since(int64_t now)
{
    /* No zone is a whole day away from UTC. */
    return (Bound){.moment = month_first_hour(NULL, month_at(NULL, now - DAY)) - DAY - FORECAST_REACH};
}

static Course *course_of(Forecasts *forecasts, const Fact *fact)
{
    const Terms *terms = fact->terms;
    buffer_truncate(&forecasts->key, 0);
    buffer_printf(&forecasts->key, "%s %s", fact->hour->model, terms->currency);
    Course *course = map_value(&forecasts->courses, forecasts->key.data, sizeof *course);
    if (!course->model) {
        const YearMonth month = month_at(terms->time_zone, hour_of(forecasts->now));
        const HourRange period = {month_first_hour(terms->time_zone, month),
                                  month_first_hour(terms->time_zone, month + 1)};
        *course = (Course){arena_strdup(&forecasts->arena, fact->hour->model),
                           arena_strdup(&forecasts->arena, terms->currency), month, period,
                           .hours.origin = period.from - FORECAST_REACH};
    }
    return course;
}

static int on_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    Forecasts *forecasts = context;
    const Hour *hour = fact->hour;
    Course *course = course_of(forecasts, fact);
    forecasts->course = hour->id.start >= course->hours.origin && hour->id.start < course->period.to ? course : NULL;
    if (!forecasts->course)
        return 0;
    const size_t place = spent_hours_reach(&course->hours, hour->id.start);
    course->hours.flags.items[place] |= spent_flags(fact, true);
    course->last_start = hour->id.start > course->last_start ? hour->id.start : course->last_start;
    return 0;
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    Course *course = ((Forecasts *)context)->course;
    if (!course)
        return 0;
    const size_t place = spent_hours_reach(&course->hours, fact->hour->id.start);
    course->charged = true;
    return decimal_add(&course->hours.amounts.items[place], fact_totals(fact)->amount, error);
}

static int add_forecast(const Course *course, int64_t now, cJSON *array, Error *error)
{
    Standing standing;
    if (standing_reckon(NULL, course->period, &course->hours, now, &standing, error) < 0)
        return -1;
    /* A model that was deleted, or has left this currency, opens no more hours and so spends no more. */
    const bool goes_on = course->last_start >= hour_of(now) - HOUR;
    cJSON *entry = json_push_object(array);
    json_set_string(entry, "model", course->model);
    json_set_string(entry, "month", month_format(course->month).text);
    json_set_string(entry, "currency", course->currency);
    json_set_string(entry, "spent", decimal_format(standing.spent).text);
    json_set_string(entry, "forecast", decimal_format(goes_on ? standing.forecast : standing.spent).text);
    return 0;
}

int forecasts_view(Ledger *ledger, const ReportQuery *query, int64_t now, cJSON *array, Error *error)
{
    AUTO(forecasts_done) Forecasts forecasts = {.now = now};
    AUTO(incomplete_done) Incomplete unopened_too = {0};
    const Scan scan = {.query = query,
                       .now = now,
                       .whole_results = true,
                       .on_hour = on_hour,
                       .on_fact = on_fact,
                       .context = &forecasts,
                       .incomplete = &unopened_too};
    if (report_scan(ledger, &scan, error) < 0)
        return -1;
    MAP_FOREACH (entry, &forecasts.courses) {
        const Course *course = entry->value;
        if (course->charged && add_forecast(course, now, array, error) < 0)
            return -1;
    }
    return 0;
}
