#include "health/probes/status.h"

#include "api/conditions.h"
#include "base/clock.h"
#include "base/text.h"
#include "health/probes/rules.h"
#include "kube/status.h"
#include "slark/render/cluster.h"

enum { METHOD_MESSAGE_SIZE = 1024 };

static void set_condition(cJSON *status, const KubeObject *object, const char *type, Finding finding)
{
    static const char *const truth[] = {
        [SEVERITY_OK] = "True", [SEVERITY_NOTE] = "True", [SEVERITY_WARNING] = "Unknown", [SEVERITY_BROKEN] = "False"};
    kube_condition_set(status, object, (KubeCondition){type, truth[finding.severity], finding.reason, finding.message},
                       clock_now());
}

static const Reading *worst_reading(const Readings *readings, const Method *method)
{
    const Reading *worst = NULL;
    ARRAY_FOREACH (reading, readings)
        if (reading->method == method &&
            (!worst || reading->presence > worst->presence ||
             (reading->presence == worst->presence && reading->finding.severity > worst->finding.severity)))
            worst = reading;
    return worst;
}

static void set_methods(cJSON *status, const BillingItem *item, const Readings *readings)
{
    cJSON *methods = json_set(status, "methods", cJSON_CreateArray());
    ARRAY_FOREACH (method, &item->methods) {
        const Reading *reading = worst_reading(readings, method);
        if (!reading)
            continue;
        cJSON *entry = json_push_object(methods);
        json_set_string(entry, "name", method->name);
        json_set_string(entry, "metrics", presence_name(reading->presence));
        char message[METHOD_MESSAGE_SIZE];
        text_copy(message, sizeof message, reading->finding.message);
        if (reading->finding.severity != SEVERITY_OK)
            json_set_string(entry, "message", message);
    }
}

/* A priced method can be metered and still bill nothing, as when no quota has its key. */
static Finding summarize_found(const Readings *readings, Buffer *message)
{
    buffer_add(message, "Prometheus has the metrics");
    ARRAY_FOREACH (reading, readings)
        if (reading->model && reading->finding.severity == SEVERITY_WARNING)
            buffer_printf(message, "; but %s: %s", reading->method->name, reading->finding.message);
    return (Finding){SEVERITY_OK, REASON_FOUND, buffer_text(message)};
}

/* Where a priced method is at fault, the others would only distract. */
static Finding summarize(const Readings *readings, Buffer *message)
{
    if (!metrics_missing(readings))
        return summarize_found(readings, message);
    bool priced = false;
    ARRAY_FOREACH (reading, readings)
        priced |= reading->presence == METRICS_MISSING && reading->model;
    const char *reason = NULL;
    ARRAY_FOREACH (reading, readings) {
        if (reading->presence != METRICS_MISSING || (priced && !reading->model))
            continue;
        reason = reason ? reason : reading->finding.reason;
        buffer_separate(message, "; ");
        buffer_printf(message, "%s: %s", reading->method->name, reading->finding.message);
    }
    return (Finding){SEVERITY_BROKEN, reason, buffer_text(message)};
}

bool probes_status(Probes *probes, const Plan *plan, const KubeObject *object, cJSON *status)
{
    const BillingItem *item = object->value;
    const Verdict *verdict = verdicts_find(&plan->verdicts, item->name);
    if (!verdict || !verdict->accepted) {
        Finding unknown = {SEVERITY_WARNING, item->problem.message ? REASON_INVALID_SPEC : REASON_CONFLICT,
                           "see Ready"};
        set_condition(status, object, CONDITION_METRICS_FOUND, unknown);
        set_condition(status, object, CONDITION_RULES_LOADED, unknown);
        return !item->problem.message;
    }
    AUTO(array_done) Readings readings = metrics_read(probes, plan, item);
    AUTO(buffer_done) Buffer message = {0};
    Finding metrics = summarize(&readings, &message),
            rules = rules_check(probes, plan, item, item_lacks_rule_crd(object));
    set_methods(status, item, &readings);
    set_condition(status, object, CONDITION_METRICS_FOUND, metrics);
    set_condition(status, object, CONDITION_RULES_LOADED, rules);
    return metrics.severity > SEVERITY_NOTE || rules.severity > SEVERITY_NOTE;
}
