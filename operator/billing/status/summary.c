#include "billing/status/summary.h"

#include "base/text.h"
#include "billing/meter/coverage.h"

Summary *summary_new(const char *currency, const char *time_zone, int64_t now)
{
    Summary *summary = xcalloc(1, sizeof *summary);
    summary->currency = currency;
    summary->now = now;
    summary->omitted_from = hour_of(now);
    Date today = zone_date(time_zone, hour_of(now));
    for (int i = 0; currency && i < LISTED_MONTHS; i++) {
        MonthSummary *month = &summary->months[i];
        month->start = zone_day_start(time_zone, (Date){today.year, today.month - i, 1});
        month->first_day = zone_date(time_zone, month->start);
    }
    return summary;
}

void summary_free(Summary *summary)
{
    for (size_t i = 0; summary && i < LISTED_HOURS; i++)
        buffer_done(&summary->hours[i].message);
    if (summary)
        buffer_done(&summary->older_failure);
    free(summary);
}

int64_t summary_hour_start(const Summary *summary, size_t index)
{
    return hour_of(summary->now) - (int64_t)(index + 1) * HOUR;
}

static void add_to(Summary *summary, Decimal *sum, Decimal value)
{
    Error error;
    summary->overflowed |= decimal_add(sum, value, &error) < 0;
}

static bool counts(const Summary *summary, const Hour *hour)
{
    return hour->result.id && (!summary->currency || text_equal(summary->currency, hour->result.currency));
}

static void add_message(HourSummary *listed, const char *source, const char *message)
{
    if (listed->message.length >= ERROR_MESSAGE_SIZE)
        return;
    buffer_separate(&listed->message, ". ");
    buffer_printf(&listed->message, "%s%s%s", source, *source ? ": " : "", message);
}

static void add_to_hour(Summary *summary, HourSummary *listed, const Hour *hour, const char *source)
{
    listed->phase = listed->exists ? phase_combine(listed->phase, hour->phase) : hour->phase;
    listed->exists = true;
    if (*hour->message)
        add_message(listed, source, hour->message);
    if (hour->result.id && !counts(summary, hour))
        add_message(listed, source, "billed in another currency, and left out of the amount");
    if (!counts(summary, hour))
        return;
    listed->has_result = true;
    listed->resources += hour->result.resources;
    if (summary->currency)
        add_to(summary, &listed->totals.amount, hour->result.totals.amount);
    else
        add_to(summary, &listed->totals.quantity, hour->result.totals.quantity);
}

static void add_to_month(Summary *summary, MonthSummary *month, const Hour *hour)
{
    month->exists = true;
    if (hour->phase != PHASE_BILLED && hour->id.start < summary->omitted_from &&
        hour->id.start != summary->last_incomplete) {
        month->incomplete_hours++;
        summary->last_incomplete = hour->id.start;
    }
    if (!counts(summary, hour))
        return;
    month->has_result = true;
    add_to(summary, &month->amount, hour->result.totals.amount);
}

void summary_omit(Summary *summary, int64_t since)
{
    int64_t end = summary->omitted_from;
    for (MonthSummary *month = summary->months; month < summary->months + LISTED_MONTHS; month++) {
        int64_t start = hour_from(month->start > since ? month->start : since);
        if (start >= end)
            continue;
        month->exists = true;
        month->incomplete_hours += (end - start) / HOUR;
        end = start;
    }
    summary->omitted_from = end;
}

void summary_add(Summary *summary, const Hour *hour, const char *source)
{
    int64_t start = hour->id.start, age = (hour_of(summary->now) - start) / HOUR;
    summary->end = start + HOUR;
    if (hour->phase == PHASE_PENDING || hour->phase == PHASE_FAILED) {
        summary->first_unmeasured = summary->first_unmeasured ? summary->first_unmeasured : start;
        summary->unmeasured += age >= 1 && start != summary->last_unmeasured;
        summary->last_unmeasured = start;
    }
    if (age > LISTED_HOURS && hour->phase == PHASE_FAILED && !summary->older_failures++)
        buffer_printf(&summary->older_failure, "%s %s: %s", timestamp_format(start).text, source, hour->message);
    if (age >= 1 && age <= LISTED_HOURS)
        add_to_hour(summary, &summary->hours[age - 1], hour, source);
    for (size_t i = 0; summary->currency && i < LISTED_MONTHS; i++) {
        if (start >= summary->months[i].start) {
            add_to_month(summary, &summary->months[i], hour);
            break;
        }
    }
}

void summary_resume(Summary *summary, const Summary *past, int64_t cut)
{
    for (size_t i = 0; i < LISTED_MONTHS; i++)
        if (summary->months[i].start < cut)
            summary->months[i] = past->months[i];
    summary->first_unmeasured = past->first_unmeasured;
    summary->end = past->end;
    summary->unmeasured = past->unmeasured;
    summary->older_failures = past->older_failures;
    buffer_add(&summary->older_failure, buffer_text(&past->older_failure));
    summary->overflowed = past->overflowed;
}

int64_t summary_billed_through(const Summary *summary)
{
    return summary->first_unmeasured ? summary->first_unmeasured : summary->end;
}
