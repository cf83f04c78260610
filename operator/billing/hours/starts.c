#include "billing/hours/starts.h"

#include <string.h>

#include "base/crypto.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "billing/price/terms.h"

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
    if (*start->identity)
        return priced->method && text_equal(start->identity, priced->method->key);
    return text_equal(start->item, priced->item) || text_equal(start->method, priced->name);
}

static Start start_of_price(const ModelState *stored, const ModelPlan *planned, const PricedMethod *priced)
{
    const int64_t next = stored->opened_through;
    const Start *known = starts_find(&stored->starts, "", priced->item, priced->name);
    Start start = known ? *known : (Start){"", priced->item, priced->name, "", .since = next, .through = next};
    ARRAY_FOREACH (earlier, &stored->starts) {
        if (known || !succeeds(priced, earlier, planned) || earlier->through > start.since)
            continue;
        start.identity = earlier->identity;
        start.since = start.through = earlier->through;
        start.not_before = earlier->not_before;
    }
    /* The time that a method was disabled is never billed, whatever the dates of its prices. */
    if (priced->disabled)
        start.since = SWITCHED_OFF;
    else if (start.since == SWITCHED_OFF)
        start.since = start.not_before = start.through = next;
    return start;
}

static const char *identity_of(const CostModel *model, const char *name, Arena *arena)
{
    ARRAY_FOREACH (cluster, &model->clusters) {
        if (!text_equal(cluster->name, name) || cluster->problem.message || !*cluster->prometheus.url)
            continue;
        AUTO(json_freep) cJSON *endpoint = endpoint_encode(&cluster->prometheus);
        const char *text = json_print_to(endpoint, arena);
        return arena_strdup(arena, digest_of(text, strlen(text)).text);
    }
    return "";
}

/* A cluster that takes the place of another with the same endpoint is that cluster under a new name. */
static Start start_of_cluster(const ModelState *stored, const ModelPlan *planned, const char *name, Aliases *renamed,
                              Arena *arena)
{
    const Start *known = starts_find(&stored->starts, name, "", "");
    Start start = known ? *known : (Start){name, "", "", .since = stored->opened_through};
    start.identity = identity_of(planned->model, name, arena);
    ARRAY_FOREACH (earlier, &stored->starts)
        if (!known && *start.identity && *earlier->cluster && text_equal(earlier->identity, start.identity) &&
            !strings_contain(&planned->wanted_clusters, earlier->cluster))
            *ARRAY_PUSH(renamed) = (Alias){ALIAS_CLUSTER, name, earlier->cluster, stored->opened_through};
    return start;
}

ModelState starts_update(const ModelState *stored, const ModelPlan *planned, int64_t now, Aliases *renamed,
                         Arena *arena)
{
    const CostModel *model = planned->model;
    ModelState state = {.uid = model->uid,
                        .first_seen = text_equal(stored->uid, model->uid) ? stored->first_seen : now};
    ARRAY_FOREACH (name, &planned->wanted_clusters)
        *ARRAY_PUSH(&state.starts) = start_of_cluster(stored, planned, *name, renamed, arena);
    ARRAY_FOREACH (priced, &planned->priced) {
        Start start = start_of_price(stored, planned, priced);
        if (priced->method && *start.identity && !text_equal(start.identity, priced->method->key)) {
            *ARRAY_PUSH(renamed) = (Alias){ALIAS_KEY, priced->method->key, start.identity, stored->opened_through};
            start.identity = priced->method->key;
        }
        *ARRAY_PUSH(&state.starts) = start;
    }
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
    if (!of_cluster || !of_price || hour < starts_first_hour(state, model) || hour < of_cluster->since ||
        hour < of_price->not_before)
        return NULL;
    const Price *price = price_at(model, priced->item, priced->name, hour);
    return price && (price->from != UNDATED || hour >= of_price->since) ? price : NULL;
}
