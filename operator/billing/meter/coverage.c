#include "billing/meter/coverage.h"

#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

enum { GAPS_NAMED = 6 };

Phase phase_combine(Phase left, Phase right)
{
    if (left == right)
        return left;
    if (left == PHASE_FAILED || right == PHASE_FAILED)
        return PHASE_FAILED;
    return left == PHASE_PENDING || right == PHASE_PENDING ? PHASE_PENDING : PHASE_PARTIAL;
}

static const char BUSY[] = {STEP_USAGE, STEP_BOTH, '\0'}, COVERED[] = {STEP_IDLE, STEP_BOTH, '\0'};

static int64_t seconds_of(const Coverage *coverage, const char *kinds)
{
    int64_t count = 0, steps = 0;
    for (; coverage->steps[steps]; steps++)
        count += strchr(kinds, coverage->steps[steps]) != NULL;
    return steps ? count * HOUR / steps : 0;
}

int64_t coverage_busy(const Coverage *coverage)
{
    return seconds_of(coverage, BUSY);
}

int64_t coverage_covered(const Coverage *coverage)
{
    return seconds_of(coverage, COVERED);
}

static bool is_empty(const Coverage *coverage)
{
    return !coverage_busy(coverage) && !coverage_covered(coverage);
}

static bool has_gaps(const Coverage *coverage)
{
    return coverage->checked && coverage_covered(coverage) < HOUR;
}

Phase coverage_phase(const Coverage *coverage, bool needs_labels)
{
    if (is_empty(coverage))
        return PHASE_NO_DATA;
    return has_gaps(coverage) || (coverage->unlabelled && needs_labels) ? PHASE_PARTIAL : PHASE_BILLED;
}

static void add_clock_time(int64_t moment, Buffer *message)
{
    buffer_append(message, timestamp_format(moment).text + strlen("2026-12-03T"), moment % MINUTE ? 8 : 5);
}

static void add_gaps(const Coverage *coverage, int64_t hour, Buffer *message)
{
    const char *steps = coverage->steps;
    int64_t step = HOUR / (int64_t)strlen(steps);
    int gaps = 0;
    for (size_t at = strspn(steps, COVERED); steps[at]; at += strspn(steps + at, COVERED)) {
        size_t first = at;
        at += strcspn(steps + at, COVERED);
        if (++gaps > GAPS_NAMED)
            continue;
        buffer_add(message, gaps > 1 ? ", " : "");
        add_clock_time(hour + (int64_t)first * step, message);
        buffer_add_char(message, '-');
        add_clock_time(hour + (int64_t)at * step, message);
    }
    buffer_add(message, " UTC");
    if (gaps > GAPS_NAMED)
        buffer_printf(message, " and in %d more gaps", gaps - GAPS_NAMED);
}

void coverage_explain(const Coverage *coverage, bool needs_labels, int64_t hour, Buffer *message)
{
    if (is_empty(coverage)) {
        buffer_separate(message, "; ");
        buffer_add(message, coverage->checked
                                ? "neither the coverage nor the usage query gave anything: check that the exporter "
                                  "was scraped and that Prometheus still holds this hour"
                                : "the usage query gave nothing: check that the exporter was scraped, or set "
                                  "meter.coverage to tell an idle hour from an outage");
        return;
    }
    if (has_gaps(coverage)) {
        buffer_separate(message, "; ");
        buffer_add(message, "no coverage for ");
        add_gaps(coverage, hour, message);
        buffer_add(message, ", so only what was seen is billed: check the exporter's scrapes at that time");
    }
    if (coverage->unlabelled && needs_labels) {
        buffer_separate(message, "; ");
        buffer_add(message, "the labels query gave nothing for these resources, so no label override applied: "
                            "check labels.query and its mappers");
    }
}

bool coverage_includes(const Coverage *fresh, const Coverage *stored)
{
    size_t fresh_steps = strlen(fresh->steps), stored_steps = strlen(stored->steps);
    for (size_t second = 0; stored_steps && second < HOUR; second++) {
        char was = stored->steps[second * stored_steps / HOUR], is = fresh->steps[second * fresh_steps / HOUR];
        if (strchr(COVERED, was) && is == STEP_USAGE && fresh->checked)
            return false;
        if (was != STEP_NOTHING && is == STEP_NOTHING)
            return false;
    }
    return true;
}
