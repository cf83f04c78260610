/* The lists of hours, which both kinds have. */
#include "base/text.h"
#include "billing/status/private.h"

void status_set_message(cJSON *object, const char *message)
{
    char cut[ERROR_MESSAGE_SIZE];
    text_copy(cut, sizeof cut, message);
    if (*cut)
        json_set_string(object, "message", cut);
}

cJSON *status_hours(const Summary *summary)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < LISTED_HOURS; i++) {
        const HourSummary *hour = &summary->hours[i];
        if (!hour->exists)
            continue;
        cJSON *entry = json_push_object(list);
        json_set_string(entry, "start", timestamp_format(summary_hour_start(summary, i)).text);
        json_set_string(entry, "phase", phase_name(hour->phase));
        if (hour->has_result && !summary->overflowed && summary->currency) {
            json_set_string(entry, "amount", decimal_format(hour->totals.amount).text);
        } else if (hour->has_result && !summary->overflowed) {
            json_set_string(entry, "quantity", decimal_format(hour->totals.quantity).text);
            json_set_integer(entry, "resources", hour->resources);
        }
        status_set_message(entry, hour->message.data);
    }
    return list;
}

static cJSON *hours_of_method(const Method *method, const Hours *listed, int64_t now)
{
    Summary *summary = summary_new(NULL, NULL, now);
    ARRAY_FOREACH (hour, listed)
        if (text_equal(hour->id.key, method->key))
            summary_add(summary, hour, text_equal(hour->id.cluster, hour->biller) ? "" : hour->id.cluster);
    cJSON *hours = status_hours(summary);
    summary_free(summary);
    return hours;
}

cJSON *item_status(const Verdict *verdict, const Hours *listed, int64_t now)
{
    cJSON *status = cJSON_CreateObject();
    AUTO(json_freep) cJSON *methods = cJSON_CreateArray();
    ARRAY_FOREACH (method, &verdict->item->methods) {
        if (verdict->item->problem.message || !method->enabled || !strings_contain(&verdict->claims.keys, method->key))
            continue;
        AUTO(json_freep) cJSON *hours = hours_of_method(method, listed, now);
        if (!json_first(hours))
            continue;
        cJSON *entry = json_push_object(methods);
        json_set_string(entry, "name", method->name);
        json_set(entry, "hours", TAKE(hours));
    }
    if (json_first(methods))
        json_set(status, "methods", TAKE(methods));
    return status;
}
