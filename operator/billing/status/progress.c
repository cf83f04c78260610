#include "billing/status/progress.h"

#include <inttypes.h>

#include "base/text.h"

static int64_t earlier(int64_t left, int64_t right)
{
    return !left || (right && right < left) ? right : left;
}

static int64_t first_result(const Billing *billing, const ModelPlan *planned, int64_t from)
{
    int64_t first = 0;
    ARRAY_FOREACH (cluster, &planned->held_clusters) {
        first = earlier(first, ledger_first_result(billing->ledger, *cluster, from));
        ARRAY_FOREACH (alias, &billing->aliases)
            if (alias->kind == ALIAS_CLUSTER && text_equal(alias->name, *cluster))
                first = earlier(first, ledger_first_result(billing->ledger, alias->former, from));
    }
    return first;
}

Progress progress_read(const Billing *billing, const ModelPlan *planned, const Summary *summary, int64_t first_hour)
{
    int64_t done = (hour_of(billing->now) - first_hour) / HOUR - summary->unmeasured;
    int64_t data_from = first_result(billing, planned, first_hour), oldest_left = summary->first_unmeasured;
    return (Progress){.done = done > 0 ? done : 0,
                      .left = summary->unmeasured,
                      .data_from = earlier(data_from, oldest_left) == data_from ? data_from : 0,
                      .behind_from = oldest_left < listed_from(billing->now) ? oldest_left : 0};
}

void progress_describe(const Progress *progress, Buffer *message)
{
    if (!progress->behind_from)
        return;
    buffer_printf(message, "catching up from %s, with %" PRId64 " hours done and %" PRId64 " left; ",
                  timestamp_format(progress->behind_from).text, progress->done, progress->left);
    if (progress->data_from)
        buffer_printf(message, "the data begins at %s; ", timestamp_format(progress->data_from).text);
}

cJSON *status_progress(const Progress *progress)
{
    cJSON *status = cJSON_CreateObject();
    json_set_integer(status, "hoursDone", progress->done);
    json_set_integer(status, "hoursLeft", progress->left);
    if (progress->data_from)
        json_set_string(status, "dataFrom", timestamp_format(progress->data_from).text);
    return status;
}
