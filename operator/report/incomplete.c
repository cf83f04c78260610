#include "report/incomplete.h"

#include <string.h>

enum { GAPS_NAMED = 3 };

static Gap *gap_at(Gaps *gaps, const Hour *hour)
{
    size_t at = gaps->hours.count;
    while (at && gaps->hours.items[at - 1].start > hour->id.start)
        at--;
    if (at && gaps->hours.items[at - 1].start == hour->id.start)
        return &gaps->hours.items[at - 1];
    ARRAY_PUSH(&gaps->hours);
    Gap *gap = &gaps->hours.items[at];
    memmove(gap + 1, gap, (gaps->hours.count - 1 - at) * sizeof *gap);
    *gap = (Gap){.start = hour->id.start, .phase = hour->phase};
    return gap;
}

static int compare_dates(const void *left, const void *right)
{
    return (int)((date_in_utc(*(const Date *)left) - date_in_utc(*(const Date *)right)) / DAY);
}

void gaps_add(Gaps *gaps, const Hour *hour, Date date)
{
    if (!gaps->cause.length && *hour->message)
        buffer_printf(&gaps->cause, "%s %s/%s: %s", timestamp_format(hour->id.start).text, hour->item, hour->method,
                      hour->message);
    Gap *gap = gap_at(gaps, hour);
    gap->phase = phase_combine(gap->phase, hour->phase);
    if (gap->day_count == COUNT_OF(gap->days) || bsearch(&date, gap->days, gap->day_count, sizeof date, compare_dates))
        return;
    gap->days[gap->day_count++] = date;
    array_sort(gap->days, gap->day_count, sizeof date, compare_dates);
}

void gaps_describe(const Gaps *gaps, Buffer *out)
{
    const Gap *hours = gaps->hours.items;
    size_t count = gaps->hours.count;
    buffer_printf(out, "%zu %s incomplete, so the amounts may be too low:", count, count > 1 ? "hours are" : "hour is");
    for (size_t i = 0; i < count && i < GAPS_NAMED; i++)
        buffer_printf(out, "%s %s (%s)", i ? "," : "", timestamp_format(hours[i].start).text,
                      phase_name(hours[i].phase));
    if (count > GAPS_NAMED)
        buffer_printf(out, " and %zu more, up to %s", count - GAPS_NAMED,
                      timestamp_format(hours[count - 1].start).text);
}

void gaps_done(Gaps *gaps)
{
    array_done(&gaps->hours);
    buffer_done(&gaps->cause);
}
