#include "billing/hours/open.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/hours/starts.h"

/* All that decides which past hours should exist. */
static Digest fingerprint(const ModelPlan *planned, const ModelState *state)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%" PRId64 "\n", starts_first_hour(state, planned->model));
    ARRAY_FOREACH (cluster, &planned->metered)
        buffer_printf(&text, "%s\n", cluster->name);
    ARRAY_FOREACH (start, &state->starts)
        buffer_printf(&text, "%s %s %" PRId64 "\n", start->cluster, *start->cluster ? start->identity : "",
                      start->since);
    ARRAY_FOREACH (price, &planned->model->prices) {
        const Method *method = model_plan_priced(planned, price->item, price->method)->method;
        buffer_printf(&text, "%s %s %s %" PRId64 "\n", price->item, price->method, method ? method->key : "",
                      price->from);
    }
    return digest_of(text.data, text.length);
}

typedef struct {
    const Billing *billing;
    ARRAY(Stream) streams;
    int64_t from, to;
    bool *exists; /* for each hour of the range, for each stream */
} Opening;

static bool *existence(const Opening *opening, int64_t start, const Stream *stream)
{
    size_t hour = (size_t)((start - opening->from) / HOUR);
    return &opening->exists[hour * opening->streams.count + (size_t)(stream - opening->streams.items)];
}

static void note_existing(void *context, const Hour *hour)
{
    const Opening *opening = context;
    ARRAY_FOREACH (stream, &opening->streams)
        if (stream_has(stream, opening->billing, hour))
            *existence(opening, hour->id.start, stream) = true;
}

static void open_stream(const Opening *opening, const ModelState *state, Stream *stream)
{
    const PricedMethod *priced = stream->priced;
    Start *of_price = starts_find(&state->starts, "", priced->item, priced->name);
    AUTO(array_done) Hours hours = {0};
    for (int64_t start = opening->from; start < opening->to; start += HOUR) {
        const Price *price = starts_price(state, stream->model, stream->cluster->name, priced, start);
        if (!price)
            continue;
        of_price->identity = priced->method->key;
        of_price->through = opening->to;
        if (*existence(opening, start, stream))
            continue;
        Hour *hour = ARRAY_PUSH(&hours);
        hour->id = (HourId){start, stream->cluster->name, priced->method->key};
        stream_assign(stream, opening->billing, price, hour);
    }
    ledger_open_hours(opening->billing->ledger, &hours);
}

static void open_range(const Billing *billing, const ModelPlan *planned, const ModelState *state, int64_t from,
                       int64_t to)
{
    Opening opening = {.billing = billing, .from = from, .to = to};
    ARRAY_FOREACH (cluster, &planned->metered)
        ARRAY_FOREACH (priced, &planned->priced)
            if (priced->method)
                *ARRAY_PUSH(&opening.streams) = (Stream){.model = planned->model, .cluster = cluster, .priced = priced};
    opening.exists = xcalloc((size_t)((to - from) / HOUR), opening.streams.count);
    ledger_visit_hours(billing->ledger, (HourFilter){.from = from, .to = to}, note_existing, &opening);
    ARRAY_FOREACH (stream, &opening.streams)
        open_stream(&opening, state, stream);
    free(opening.exists);
    array_done(&opening.streams);
}

void hours_open(Billing *billing, const ModelPlan *planned)
{
    const CostModel *model = planned->model;
    const char *biller = billing->settings->cluster_name;
    if (model->problem.message)
        return;

    AUTO(arena_done) Arena arena = {0};
    AUTO(model_state_done) ModelState stored = ledger_model(billing->ledger, biller, model->name, &arena);
    AUTO(array_done) Aliases renamed = {0};
    AUTO(model_state_done) ModelState state = starts_update(&stored, planned, billing->now, &renamed, &arena);
    ARRAY_FOREACH (alias, &renamed)
        ledger_add_alias(billing->ledger, biller, alias);
    if (renamed.count)
        billing_read_aliases(billing);
    Digest digest = fingerprint(planned, &state);
    int64_t from = starts_first_hour(&state, model), to = hour_of(billing->now) + HOUR;
    if (text_equal(stored.fingerprint, digest.text)) {
        if (stored.opened_through >= to && text_equal(stored.uid, model->uid))
            return;
        from = from > stored.opened_through ? from : stored.opened_through;
    }
    if (from < to)
        open_range(billing, planned, &state, from, to);
    state.fingerprint = digest.text;
    state.opened_through = to > stored.opened_through ? to : stored.opened_through;
    ledger_save_model(billing->ledger, biller, model->name, &state);
}
