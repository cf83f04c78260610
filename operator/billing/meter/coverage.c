#include "billing/meter/coverage.h"

#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

enum { SPANS_NAMED = 6 };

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

static bool has_outages(const Coverage *coverage)
{
    return coverage->checked && coverage_covered(coverage) < HOUR;
}

Phase coverage_phase(const Coverage *coverage, bool needs_labels)
{
    if (!text_empty(coverage->missing) || coverage->undescribed)
        return PHASE_PARTIAL;
    if (is_empty(coverage))
        return PHASE_NO_DATA;
    return has_outages(coverage) || (coverage->unlabelled && needs_labels) ? PHASE_PARTIAL : PHASE_BILLED;
}

static void add_clock_time(int64_t moment, Buffer *message)
{
    buffer_append(message, timestamp_format(moment).text + strlen("2026-12-03T"), moment % MINUTE ? 8 : 5);
}

void steps_describe(const char *steps, const char *sound, int64_t start, int64_t step, Buffer *message)
{
    int spans = 0;
    for (size_t at = strspn(steps, sound); steps[at]; at += strspn(steps + at, sound)) {
        size_t first = at;
        at += strcspn(steps + at, sound);
        if (++spans > SPANS_NAMED)
            continue;
        buffer_add(message, spans > 1 ? ", " : "");
        add_clock_time(start + (int64_t)first * step, message);
        buffer_add_char(message, '-');
        add_clock_time(start + (int64_t)at * step, message);
    }
    buffer_add(message, " UTC");
    if (spans > SPANS_NAMED)
        buffer_printf(message, " and in %d more gaps", spans - SPANS_NAMED);
}

void coverage_explain(const Coverage *coverage, bool needs_labels, int64_t hour, Buffer *message)
{
    if (!text_empty(coverage->missing)) {
        buffer_separate(message, "; ");
        buffer_add(message, coverage->missing);
    }
    if (coverage->undescribed) {
        buffer_separate(message, "; ");
        buffer_add(message, "a dimension lacks the labels of one of its sources, and took the next");
    }
    if (is_empty(coverage)) {
        buffer_separate(message, "; ");
        buffer_add(message, coverage->checked
                                ? "neither the coverage nor the usage query gave anything: check that the exporter "
                                  "was scraped and that Prometheus still holds this hour"
                                : "the usage query gave nothing: check that the exporter was scraped, or set "
                                  "meter.coverage to tell an idle hour from an outage");
        return;
    }
    if (has_outages(coverage)) {
        buffer_separate(message, "; ");
        buffer_add(message, "no coverage for ");
        steps_describe(coverage->steps, COVERED, hour, HOUR / (int64_t)strlen(coverage->steps), message);
        buffer_add(message, ", so only what was seen is billed: check the exporter's scrapes at that time");
    }
    if (coverage->unlabelled && needs_labels) {
        buffer_separate(message, "; ");
        buffer_printf(message,
                      "the labels query gave nothing for %s resources, so no label override applied to them: "
                      "check labels.query and its mappers",
                      coverage->unlabelled == UNLABELLED_ALL ? "these" : "some");
    }
}

bool coverage_includes(const Coverage *fresh, const Coverage *stored, bool same_query)
{
    size_t fresh_steps = strlen(fresh->steps), stored_steps = strlen(stored->steps);
    for (size_t second = 0; stored_steps && second < HOUR; second++) {
        char was = stored->steps[second * stored_steps / HOUR], is = fresh->steps[second * fresh_steps / HOUR];
        if (same_query && strchr(COVERED, was) && is == STEP_USAGE && fresh->checked)
            return false;
        if (is == STEP_NOTHING && (same_query ? was != STEP_NOTHING : strchr(BUSY, was) != NULL))
            return false;
    }
    return true;
}
