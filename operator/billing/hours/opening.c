#include "billing/hours/opening.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"

/* All that decides which past hours should exist. */
static Digest fingerprint(const ModelPlan *planned, const ModelState *state)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%" PRId64 "\n", starts_first_hour(state, planned->model));
    ARRAY_FOREACH (cluster, &planned->metered)
        buffer_printf(&text, "%s\n", cluster->name);
    ARRAY_FOREACH (twin, &planned->twins)
        ARRAY_FOREACH (priced, &planned->priced)
            buffer_printf(&text, "%s %d\n", twin->name, model_plan_bills(planned, twin->name, priced));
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

Opening opening_begin(const ModelState *stored, const ModelPlan *planned, int64_t now)
{
    Opening opening = {.to = hour_of(now) + HOUR};
    ModelState *state = &opening.state;
    *state = starts_update(stored, planned, now, &opening.renamed, &opening.arena);
    state->fingerprint = arena_strdup(&opening.arena, fingerprint(planned, state).text);
    state->opened_through = opening.to > stored->opened_through ? opening.to : stored->opened_through;

    bool same = text_equal(stored->fingerprint, state->fingerprint);
    opening.changed = !same || stored->opened_through < opening.to || !text_equal(stored->uid, state->uid);
    opening.from = starts_first_hour(state, planned->model);
    if (same && stored->opened_through > opening.from)
        opening.from = stored->opened_through;
    if (opening.from >= opening.to)
        return opening;

    ARRAY_FOREACH (cluster, &planned->metered)
        ARRAY_FOREACH (priced, &planned->priced)
            if (model_plan_bills(planned, cluster->name, priced))
                *ARRAY_PUSH(&opening.streams) = (Stream){.model = planned->model, .cluster = cluster, .priced = priced};
    opening.exists = arena_alloc(&opening.arena, (size_t)((opening.to - opening.from) / HOUR), opening.streams.count);
    return opening;
}

static bool *existence(const Opening *opening, int64_t start, const Stream *stream)
{
    size_t hour = (size_t)((start - opening->from) / HOUR);
    return &opening->exists[hour * opening->streams.count + (size_t)(stream - opening->streams.items)];
}

void opening_note(Opening *opening, const Hour *hour, const Aliases *aliases)
{
    ARRAY_FOREACH (stream, &opening->streams)
        if (stream_likeness(stream, hour, aliases))
            *existence(opening, hour->id.start, stream) = true;
}

Assignments opening_take_missing(Opening *opening, Stream *stream)
{
    const PricedMethod *priced = stream->priced;
    Start *of_price = starts_find(&opening->state.starts, "", priced->item, priced->name);
    Assignments missing = {0};
    for (int64_t start = opening->from; start < opening->to; start += HOUR) {
        const Price *price = starts_price(&opening->state, stream->model, stream->cluster->name, priced, start);
        if (!price)
            continue;
        of_price->identity = priced->method->key;
        of_price->through = opening->to;
        if (!*existence(opening, start, stream))
            *ARRAY_PUSH(&missing) = stream_new_hour(stream, price, start);
    }
    return missing;
}

void opening_done(Opening *opening)
{
    model_state_done(&opening->state);
    array_done(&opening->renamed);
    array_done(&opening->streams);
    arena_done(&opening->arena);
}
