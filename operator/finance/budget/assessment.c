#include "finance/budget/assessment.h"

#include <inttypes.h>

#include "api/conditions.h"
#include "base/text.h"

enum { BLOCKED_LISTED = 256 };

bool assessment_is_ready(const Assessment *assessment)
{
    return text_equal(assessment->ready.status, "True");
}

void assessment_recall(Assessment *assessment)
{
    const HourRange period = assessment->spending->cover.period;
    /* A grant that is extended is still the same. */
    if (!text_equal(json_string(assessment->previous, "from"), timestamp_format(period.from).text) ||
        (assessment->budget->months &&
         !text_equal(json_string(assessment->previous, "to"), timestamp_format(period.to).text)))
        return;
    JSON_FOREACH (threshold, json_member(assessment->previous, "notified"))
        *ARRAY_PUSH(&assessment->notified) = threshold->valueint;
}

void assessment_describe(const Assessment *assessment, Buffer *out)
{
    const Standing *standing = &assessment->standing;
    buffer_printf(out, "%s of %s %s is spent (%s%%)", decimal_format(standing->spent).text,
                  decimal_format(assessment->budget->amount).text, assessment->spending->cover.currency,
                  decimal_format(standing->percent).text);
    if (standing->exhausted_at && !standing->exhausted)
        buffer_printf(out, "; at this pace it runs out at %s", timestamp_format(standing->exhausted_at).text);
    if (standing->incomplete_hours)
        buffer_printf(out, "; %" PRId64 " %s incomplete%s, so it may be more", standing->incomplete_hours,
                      standing->incomplete_hours == 1 ? "hour is" : "hours are",
                      standing->uncounted ? ", in another currency or without the lines that spec.where needs" : "");
}

static void add_figures(const Assessment *assessment, int64_t now, cJSON *status)
{
    const Standing *standing = &assessment->standing;
    json_set_string(status, "from", timestamp_format(assessment->spending->cover.period.from).text);
    json_set_string(status, "to", timestamp_format(assessment->spending->cover.period.to).text);
    json_set_string(status, "currency", assessment->spending->cover.currency);
    json_set_string(status, "amount", decimal_format(assessment->budget->amount).text);
    json_set_string(status, "spent", decimal_format(standing->spent).text);
    json_set_string(status, "percent", decimal_format(standing->percent).text);
    json_set_string(status, "forecast", decimal_format(standing->forecast).text);
    if (standing->exhausted_at)
        json_set_string(status, "exhaustedAt", timestamp_format(standing->exhausted_at).text);
    json_set_integer(status, "incompleteHours", standing->incomplete_hours);
    if (standing->passed)
        json_set_integer(status, "thresholdPassed", assessment->budget->thresholds.items[standing->passed - 1]);
    if (assessment->notified.count)
        json_set(status, "notified", cJSON_CreateIntArray(assessment->notified.items, (int)assessment->notified.count));

    AUTO(buffer_done) Buffer message = {0};
    assessment_describe(assessment, &message);
    const char *reason = standing->exhausted                                 ? REASON_EXHAUSTED
                         : standing->exhausted_at                            ? REASON_FORECAST_OVERRUN
                         : standing->passed                                  ? REASON_THRESHOLD_PASSED
                         : assessment->doubtful && !standing->forecast.units ? REASON_NO_MATCH
                                                                             : REASON_ON_TRACK;
    kube_condition_set(
        status, assessment->object,
        (KubeCondition){CONDITION_WITHIN_BUDGET, standing->exhausted ? "False" : "True", reason, message.data}, now);
}

static void keep_members(const cJSON *previous, const char *const names[], size_t count, cJSON *status)
{
    for (size_t i = 0; i < count; i++)
        if (json_member(previous, names[i]))
            json_set(status, names[i], cJSON_Duplicate(json_member(previous, names[i]), true));
}

/* What has had its Event is remembered even through a spec that is wrong for a while. */
static void keep_figures(const Assessment *assessment, int64_t now, cJSON *status)
{
    static const char *const recalled[] = {"from", "notified", "to"};
    static const char *const figures[] = {"currency", "amount",      "spent",           "percent",
                                          "forecast", "exhaustedAt", "incompleteHours", "thresholdPassed"};
    keep_members(assessment->previous, recalled, COUNT_OF(recalled), status);
    if (assessment->held)
        keep_members(assessment->previous, figures, COUNT_OF(figures), status);
    const cJSON *within = json_find(json_member(assessment->previous, "conditions"), "type", CONDITION_WITHIN_BUDGET);
    if (assessment->held && within)
        cJSON_AddItemToArray(json_member(status, "conditions"), cJSON_Duplicate(within, true));
    else
        kube_condition_set(
            status, assessment->object,
            (KubeCondition){CONDITION_WITHIN_BUDGET, "Unknown", assessment->ready.reason, assessment->ready.message},
            now);
}

cJSON *assessment_status(const Assessment *assessment, int64_t now)
{
    const KubeObject *object = assessment->object;
    cJSON *status = cJSON_CreateObject();
    json_set_integer(status, "observedGeneration", object->generation);
    kube_condition_set(status, object, assessment->ready, now);
    (assessment_is_ready(assessment) ? add_figures : keep_figures)(assessment, now, status);

    Strings listed = assessment->blocked;
    listed.count = listed.count < BLOCKED_LISTED ? listed.count : BLOCKED_LISTED;
    if (listed.count)
        json_set(status, "blocked", json_from_strings(&listed));
    if (assessment->blocking.type)
        kube_condition_set(status, object, assessment->blocking, now);
    if (assessment->unnotified)
        kube_condition_set(
            status, object,
            (KubeCondition){CONDITION_EVENTS_WRITTEN, "False", REASON_WRITE_FAILED, assessment->unnotified}, now);
    return status;
}

void assessment_done(Assessment *assessment)
{
    array_done(&assessment->covered);
    array_done(&assessment->notified);
    array_done(&assessment->blocked);
}
