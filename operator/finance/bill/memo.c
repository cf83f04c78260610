#include "finance/bill/memo.h"

#include <inttypes.h>
#include <string.h>

#include "api/version.h"
#include "base/text.h"
#include "billing/attribute/history.h"
#include "billing/status/summary.h"

HourRange month_in_any_zone(YearMonth month)
{
    return (HourRange){date_in_utc(month_first_day(month)) - DAY, date_in_utc(month_first_day(month + 1)) + DAY};
}

/* What the clock has to say: nothing between the month's end and the time when its Bills go, and nothing after that. */
static int64_t age_of(YearMonth month, int64_t now)
{
    const HourRange expiry = month_in_any_zone(month + LISTED_MONTHS);
    if (now >= expiry.from + 2 * DAY)
        return -1;
    return now < month_in_any_zone(month).to || now >= expiry.from ? hour_of(now) : 0;
}

Digest memo_stamp(YearMonth month, const MemoEvidence *evidence)
{
    const HourRange hours = month_in_any_zone(month);
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%" PRId64, age_of(month, evidence->now));
    ARRAY_FOREACH (planned, &evidence->plan->models)
        buffer_printf(&text, "\n%s %s", planned->model->name,
                      planned->model->problem.message ? "" : planned->model->currency);
    ARRAY_FOREACH (one, evidence->omissions)
        if (one->since < hours.to)
            buffer_printf(&text, "\n%s %s %s %s %" PRId64, one->model, one->cluster, one->item, one->method,
                          one->since);
    return digest_of(text.data, text.length);
}

const char *memo_encode(const Memo *memo, const char *own_namespace, Arena *arena)
{
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    json_set_string(json, "release", VERSION);
    json_set_string(json, "namespace", own_namespace);
    json_set_string(json, "fingerprint", memo->fingerprint.text);
    cJSON *bills = cJSON_AddObjectToObject(json, "bills"), *charged = cJSON_AddObjectToObject(json, "charged");
    MAP_FOREACH (entry, &memo->digests) {
        if (!entry->value)
            return NULL;
        cJSON_AddStringToObject(bills, entry->key, ((const Digest *)entry->value)->text);
    }
    MAP_FOREACH (entry, &memo->charged) {
        const Resident *resident = entry->value;
        cJSON *member = cJSON_AddObjectToObject(charged, entry->key);
        json_set_string(member, "uid", resident->uid);
        json_set_string(member, "project", resident->project);
    }
    return json_print_to(json, arena);
}

static void read_digest(const char *text, Digest *digest)
{
    text_copy(digest->text, sizeof digest->text, text);
}

void memo_decode(const char *text, const char *own_namespace, Memo *memo)
{
    AUTO(json_freep) cJSON *json = json_parse(text, strlen(text), &(Error){0});
    if (!text_equal(json_string(json, "release"), VERSION) ||
        !text_equal(json_string(json, "namespace"), own_namespace))
        return;
    read_digest(json_string(json, "fingerprint"), &memo->fingerprint);
    JSON_FOREACH (bill, json_member(json, "bills"))
        read_digest(cJSON_GetStringValue(bill), map_value(&memo->digests, text_or(bill->string, ""), sizeof(Digest)));
    JSON_FOREACH (member, json_member(json, "charged")) {
        Resident *resident = map_value(&memo->charged, text_or(member->string, ""), sizeof *resident);
        text_copy(resident->uid, sizeof resident->uid, json_string(member, "uid"));
        text_copy(resident->project, sizeof resident->project, json_string(member, "project"));
    }
}

void memo_done(Memo *memo)
{
    map_done_values(&memo->digests);
    map_done_values(&memo->charged);
    if (memo->sums)
        month_done(memo->sums);
    free(memo->sums);
    *memo = (Memo){0};
}
