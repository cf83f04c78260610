#include "billing/hours/work.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/timestamp.h"
#include "billing/hours/retry.h"
#include "billing/hours/settle.h"

enum { PROGRESS_INTERVAL = 10 };

void work_refresh(Work *work)
{
    work->next_due = 0;
}

void work_disturb(Work *work, bool edited, bool reopened)
{
    if (edited || reopened)
        probes_forget(&work->probes);
    MAP_FOREACH (entry, &work->schedule.lanes) {
        Job *job = ((Lane *)entry->value)->job;
        if (!job)
            continue;
        job->outdated |= edited;
        job->abandoned |= reopened;
    }
}

static void expect(Work *work, const Hour *hour, const Billing *billing)
{
    int64_t due = retry_due_at(hour, &billing->settings->timing);
    if (hour->next_try != NEVER && due < work->next_due)
        work->next_due = due;
}

static void log_outcome(const Hour *before, const Hour *after, int64_t now)
{
    if (before->phase == after->phase && before->result.id == after->result.id)
        return;
    LogLevel level = after->phase == PHASE_FAILED         ? LOG_LEVEL_WARNING
                     : after->id.start < listed_from(now) ? LOG_LEVEL_DEBUG
                                                          : LOG_LEVEL_INFO;
    AUTO(buffer_done) Buffer detail = {0};
    if (after->result.id)
        buffer_printf(&detail, ", %s %s", decimal_format(after->result.totals.amount).text, after->result.currency);
    if (*after->message)
        buffer_printf(&detail, ": %s", after->message);
    log_write(level, "%s %s/%s on %s: %s%s", timestamp_format(after->id.start).text, after->item, after->method,
              after->id.cluster, phase_name(after->phase), buffer_text(&detail));
}

int work_collect(Work *work, const Billing *billing, size_t *settled, Error *error)
{
    MAP_FOREACH (entry, &work->schedule.lanes) {
        Lane *lane = entry->value;
        if (!lane->job || !((Job *)lane->job)->finished)
            continue;
        AUTO(job_freep) Job *job = TAKE(lane->job);
        if (job->abandoned || job->error.kind == ERROR_CANCELLED) {
            work_refresh(work);
            continue;
        }
        ledger_begin(billing->ledger, LEDGER_WRITE);
        Hour hour = job_settle(billing, job);
        if (ledger_end(billing->ledger, error) < 0)
            return -1;
        if (hour.id.start) {
            log_outcome(&job->hour, &hour, billing->now);
            expect(work, &hour, billing);
            probes_note(&work->probes, job, &hour);
        }
        if (job->swept) {
            log_write(job->hour.tries ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO,
                      "%s/%s on %s: %zu hours %s %s have no samples either, and are %s", hour.item, hour.method,
                      hour.id.cluster, job->swept, job->run.stride > 0 ? "after" : "before",
                      timestamp_format(hour.id.start).text, phase_name(hour.phase));
            work_refresh(work);
        }
        ++*settled;
    }
    return 0;
}

typedef struct {
    Work *work;
    const Billing *billing;
} Reading;

static void note_unfinished(void *context, const Hour *hour)
{
    const Reading *reading = context;
    if (retry_due_at(hour, &reading->billing->settings->timing) <= reading->billing->now)
        schedule_add(&reading->work->schedule, hour, reading->billing->now);
    else
        expect(reading->work, hour, reading->billing);
}

static int read_schedule(Work *work, const Billing *billing, Error *error)
{
    HourFilter filter = {.biller = billing->settings->cluster_name, .unfinished = true};
    schedule_clear(&work->schedule);
    work->next_due = INT64_MAX;
    ledger_begin(billing->ledger, LEDGER_READ);
    ledger_visit_hours(billing->ledger, filter, note_unfinished, &(Reading){work, billing});
    schedule_sort(&work->schedule);
    return ledger_end(billing->ledger, error);
}

static void log_progress(Work *work, int64_t now)
{
    size_t backlog = schedule_waiting(&work->schedule, QUEUE_BACKLOG);
    if (backlog && now >= work->next_progress) {
        log_info("catching up: %zu hours to measure, counting each method and cluster",
                 backlog + schedule_waiting(&work->schedule, QUEUE_RECENT));
        work->next_progress = now + PROGRESS_INTERVAL;
    } else if (!backlog && work->next_progress) {
        log_info("caught up");
        work->next_progress = 0;
    }
}

int work_dispatch(Work *work, const Billing *billing, Error *error)
{
    if (schedule_idle(&work->schedule))
        listing_cache_clear(&work->listings);
    if (billing->now >= work->next_due && read_schedule(work, billing, error) < 0)
        return -1;
    log_progress(work, billing->now);
    HourId id;
    for (Lane *lane; (lane = schedule_take(&work->schedule, clock_monotonic(), &id));) {
        ledger_begin(billing->ledger, LEDGER_READ);
        AUTO(job_freep) Job *job = job_prepare(billing, id);
        if (ledger_end(billing->ledger, error) < 0)
            return -1;
        if (!job)
            continue;
        job->run = schedule_run(lane, id.start);
        probes_brief(&work->probes, job);
        job_start(job, work->client, &work->listings, work->waker);
        lane->job = TAKE(job);
    }
    return 0;
}

void work_done(Work *work)
{
    MAP_FOREACH (entry, &work->schedule.lanes) {
        Job *job = ((Lane *)entry->value)->job;
        job_freep(&job);
    }
    listing_cache_clear(&work->listings);
    probes_forget(&work->probes);
    schedule_done(&work->schedule);
}
