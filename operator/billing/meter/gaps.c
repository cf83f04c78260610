#include "billing/meter/gaps.h"

#include <string.h>

#include "base/text.h"
#include "billing/meter/coverage.h"

enum { SERIES_NAMED = 4, SERIES_SIZE = 160 };

#define SILENT "-"
#define ANSWERS "a"

Answered answered_new(int64_t start, int64_t end, int64_t step)
{
    Answered answered = {.start = start, .end = end, .step = step};
    for (int64_t i = 0; i < (end - start) / step; i++)
        buffer_add(&answered.steps, SILENT);
    return answered;
}

void answered_add(Answered *answered, const PromSeries *series)
{
    ARRAY_FOREACH (point, &series->points)
        answered->steps.data[(point->time - answered->start) / answered->step - 1] = *ANSWERS;
    if (!series->points.count || answered->more)
        return;

    AUTO(buffer_done) Buffer labels = {0};
    ARRAY_FOREACH (label, &series->labels) {
        if (text_equal(label->name, "__name__"))
            continue;
        buffer_separate(&labels, ", ");
        buffer_printf(&labels, "%s=", label->name);
        json_print_string(label->value, &labels);
    }
    char shown[SERIES_SIZE];
    text_copy(shown, sizeof shown, labels.data);
    answered->more = map_count(&answered->series) == SERIES_NAMED && !map_has(&answered->series, shown);
    if (*shown && !answered->more)
        map_entry(&answered->series, shown);
}

bool answered_ever(const Answered *answered)
{
    return strchr(answered->steps.data, *ANSWERS);
}

bool answered_throughout(const Answered *answered)
{
    return !strchr(answered->steps.data, *SILENT);
}

void answered_done(Answered *answered)
{
    buffer_done(&answered->steps);
    map_done(&answered->series);
}

void gaps_describe(const Answered *gaps, Buffer *missing)
{
    if (!answered_ever(gaps))
        return;
    buffer_separate(missing, "; ");
    buffer_add(missing, "usage is missing for ");
    steps_describe(gaps->steps.data, SILENT, gaps->start, gaps->step, missing);
    buffer_add(missing, ", so only what was seen is billed: meter.gaps gives");
    MAP_FOREACH (series, &gaps->series)
        buffer_printf(missing, " {%s}", series->key);
    buffer_add(missing, gaps->more ? " and more" : map_count(&gaps->series) ? "" : " a series without labels");
}

/* A rule records a series a little after it has appeared, which may be after the hour's end. */
static bool is_lag(const char *expression, const char *recorded, size_t at, int64_t step)
{
    size_t first = at, end = at + strspn(recorded + at, SILENT);
    while (first && expression[first - 1] == *ANSWERS)
        first--;
    return first && (int64_t)(end - first - 1) * step < RECORDING_LAG;
}

void gaps_describe_unrecorded(const char *record, const Answered *expression, const Answered *recorded, Buffer *missing)
{
    AUTO(buffer_done) Buffer steps = {0};
    const char *wanted = expression->steps.data, *had = recorded->steps.data;
    for (size_t at = 0; wanted[at]; at++) {
        bool lacking = (int64_t)at * recorded->step >= RECORDING_LAG && wanted[at] == *ANSWERS && had[at] == *SILENT &&
                       !is_lag(wanted, had, at, recorded->step);
        buffer_add(&steps, lacking ? SILENT : ANSWERS);
    }
    if (!strchr(buffer_text(&steps), *SILENT))
        return;
    buffer_separate(missing, "; ");
    buffer_printf(missing, "%s was not recorded for ", record);
    steps_describe(steps.data, ANSWERS, recorded->start, recorded->step, missing);
    buffer_add(missing, ", and cannot be written out where it is used with a range, an offset, @ or a label that its "
                        "expr does not give");
}
