#include "billing/starts.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "price/terms.h"

Start *starts_find(const Starts *starts, const char *cluster, const char *item, const char *method)
{
    ARRAY_FOREACH (start, starts)
        if (text_equal(start->cluster, cluster) && text_equal(start->item, item) && text_equal(start->method, method))
            return start;
    return NULL;
}

/* A price that takes the place of another in one edit goes on where that one stopped, if it is the same thing: the same
 * key under a new name, or a misspelling that never opened an hour. */
static bool succeeds(const PricedMethod *priced, const Start *start, const ModelPlan *planned)
{
    if (*start->cluster || model_plan_priced(planned, start->item, start->method))
        return false;
    if (*start->key)
        return priced->method && text_equal(start->key, priced->method->key);
    return text_equal(start->item, priced->item) || text_equal(start->method, priced->name);
}

static Start start_of_price(const ModelState *stored, const ModelPlan *planned, const PricedMethod *priced)
{
    const Start *known = starts_find(&stored->starts, "", priced->item, priced->name);
    if (known)
        return *known;
    int64_t since = stored->opened_through;
    ARRAY_FOREACH (start, &stored->starts)
        if (succeeds(priced, start, planned) && start->through < since)
            since = start->through;
    return (Start){"", priced->item, priced->name, "", since, since};
}

ModelState starts_update(const ModelState *stored, const ModelPlan *planned, int64_t now)
{
    const CostModel *model = planned->model;
    ModelState state = {.uid = model->uid,
                        .first_seen = text_equal(stored->uid, model->uid) ? stored->first_seen : now};
    ARRAY_FOREACH (name, &planned->wanted_clusters) {
        const Start *known = starts_find(&stored->starts, *name, "", "");
        *ARRAY_PUSH(&state.starts) = known ? *known : (Start){*name, "", "", "", stored->opened_through, 0};
    }
    /* A disabled method is left out, so that enabling it does not bill the time that it was off. */
    ARRAY_FOREACH (priced, &planned->priced)
        if (!priced->disabled)
            *ARRAY_PUSH(&state.starts) = start_of_price(stored, planned, priced);
    return state;
}

int64_t starts_first_hour(const ModelState *state, const CostModel *model)
{
    if (model->bill_from != UNDATED)
        return model->bill_from;
    /* The API server's clock counts if the operator was down; ours, if that one is ahead. */
    return hour_of(state->first_seen && state->first_seen < model->created ? state->first_seen : model->created) + HOUR;
}

const Price *starts_price(const ModelState *state, const CostModel *model, const char *cluster,
                          const PricedMethod *priced, int64_t hour)
{
    const Start *of_cluster = starts_find(&state->starts, cluster, "", "");
    const Start *of_price = starts_find(&state->starts, "", priced->item, priced->name);
    if (!of_cluster || !of_price || hour < starts_first_hour(state, model) || hour < of_cluster->since)
        return NULL;
    const Price *price = price_at(model, priced->item, priced->name, hour);
    return price && (price->from != UNDATED || hour >= of_price->since) ? price : NULL;
}
