#include "billing/hours/correct.h"

#include "base/log.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "billing/hours/starts.h"
#include "ledger/corrections.h"

static bool in_scope(const Correction *correction, const char *item)
{
    return !correction->items.count || strings_contain(&correction->items, item);
}

static bool prices_item(const ModelPlan *planned, const char *item)
{
    ARRAY_FOREACH (priced, &planned->priced)
        if (text_equal(priced->item, item))
            return true;
    return false;
}

const char *correction_mistake(const ModelPlan *planned, const Correction *correction, Arena *arena)
{
    if (correction->problem.message)
        return correction->problem.message;
    ARRAY_FOREACH (item, &correction->items)
        if (!prices_item(planned, *item))
            return arena_printf(arena, "its items name %s, which this model has no price for", *item);
    return NULL;
}

const char *correction_obstacle(const ModelPlan *planned, const Correction *correction, int64_t now, Arena *arena)
{
    const char *mistake = correction_mistake(planned, correction, arena);
    if (mistake)
        return mistake;
    ARRAY_FOREACH (priced, &planned->priced)
        if (!priced->method && !priced->disabled && in_scope(correction, priced->item))
            return arena_printf(arena, "it waits for the price of %s/%s to resolve: mend that, or list other items",
                                priced->item, priced->name);
    if (correction->from > now)
        return arena_printf(arena, "it waits for its first hour, %s", timestamp_format(correction->from).text);
    return NULL;
}

typedef struct {
    const Billing *billing;
    const Correction *correction;
    int64_t id, first_billed;
    ARRAY(Stream) streams;
    int64_t unpriced; /* hours in its scope that the spec has no price for */
} Run;

static void correct_hour(const Run *run, Stream *stream, const Price *price, Hour *hour)
{
    const Billing *billing = run->billing;
    stream_assign(stream, billing, price, hour);
    bool remeasure = run->correction->remeasure && hour->id.start + HOUR <= billing->now;
    /* An hour with no result only needs its new terms. One that is still being retried goes on reading the source. */
    if (remeasure || hour->result.id) {
        hour->remeasure = remeasure || (hour->remeasure && hour->next_try != NEVER);
        if (hour->correction)
            ledger_note_correction(billing->ledger, hour->correction,
                                   "a later correction took over hours that it had not finished, and has their delta");
        hour->correction = run->id;
        hour->first_try = remeasure ? 0 : hour->first_try;
        hour->tries = 0;
        hour->next_try = billing->now;
    }
    ledger_save_hour(billing->ledger, hour);
}

/* The key decides before the names do, as two methods may have exchanged theirs. */
static Stream *stream_of(const Run *run, const Hour *hour)
{
    Stream *found = NULL;
    ARRAY_FOREACH (stream, &run->streams)
        if (stream_has(stream, run->billing, hour) && (!found || text_equal(stream->priced->method->key, hour->id.key)))
            found = stream;
    return found;
}

static bool has_hour(const Run *run, const Stream *stream, const Hours *hours)
{
    ARRAY_FOREACH (hour, hours)
        if (stream_has(stream, run->billing, hour))
            return true;
    return false;
}

static void correct_hours_at(Run *run, const Cluster *cluster, int64_t start)
{
    const Billing *billing = run->billing;
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done)
    Hours hours = ledger_hours(billing->ledger, (HourFilter){.from = start, .to = start + HOUR}, &arena);
    AUTO(array_done) Hours missing = {0};
    ARRAY_FOREACH (stream, &run->streams) {
        const Price *price = price_at(stream->model, stream->priced->item, stream->priced->name, start);
        if (!price || start < run->first_billed || has_hour(run, stream, &hours))
            continue;
        Hour *hour = ARRAY_PUSH(&missing);
        hour->id = (HourId){start, cluster->name, stream->priced->method->key};
        hour->correction = start + HOUR <= billing->now ? run->id : 0;
        hour->remeasure = run->correction->remeasure;
        stream_assign(stream, billing, price, hour);
    }
    ledger_open_hours(billing->ledger, &missing);

    ARRAY_FOREACH (hour, &hours) {
        Stream *stream = stream_of(run, hour);
        const Price *price = stream ? price_at(stream->model, stream->priced->item, stream->priced->name, start) : NULL;
        if (price)
            correct_hour(run, stream, price, hour);
        else if (billing_same_cluster(billing, cluster->name, hour) && in_scope(run->correction, hour->item))
            run->unpriced++;
    }
}

static void start_on_cluster(const Billing *billing, const ModelPlan *planned, const Correction *correction,
                             const Cluster *cluster)
{
    const CostModel *model = planned->model;
    AUTO(arena_done) Arena arena = {0};
    AUTO(model_state_done)
    ModelState state = ledger_model(billing->ledger, billing->settings->cluster_name, model->name, &arena);
    Run run = {.billing = billing,
               .correction = correction,
               .id = ledger_add_correction(billing->ledger, cluster->name, model->name, correction),
               .first_billed = starts_first_hour(&state, model)};
    ARRAY_FOREACH (priced, &planned->priced)
        if (priced->method && in_scope(correction, priced->item))
            *ARRAY_PUSH(&run.streams) = (Stream){.model = model, .cluster = cluster, .priced = priced};

    int64_t oldest = ledger_next_hour(billing->ledger, correction->from);
    int64_t from = oldest && oldest < run.first_billed ? oldest : run.first_billed;
    for (int64_t start = from > correction->from ? from : correction->from;
         start < correction->to && start <= billing->now; start += HOUR)
        correct_hours_at(&run, cluster, start);
    if (run.unpriced)
        ledger_note_correction(billing->ledger, run.id,
                               arena_printf(&arena,
                                            "%lld hours of methods that have no price for them now were left "
                                            "as they are; to cancel a charge, price it at 0",
                                            (long long)run.unpriced));
    array_done(&run.streams);
    log_info("CostModel %s: starting correction %s on cluster %s", model->name, correction->name, cluster->name);
}

void corrections_start(const Billing *billing, const ModelPlan *planned)
{
    AUTO(arena_done) Arena arena = {0};
    ARRAY_FOREACH (cluster, &planned->metered)
        ARRAY_FOREACH (correction, &planned->model->corrections)
            if (!correction_obstacle(planned, correction, billing->now, &arena) &&
                !ledger_find_correction(billing->ledger, cluster->name, planned->model->name, correction))
                start_on_cluster(billing, planned, correction, cluster);
}
