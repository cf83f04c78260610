#include "billing/hours/omission.h"

#include "base/text.h"
#include "base/timestamp.h"

/* Why it is not billed, or NULL if it is, if that is meant, or if it is another operator's business. */
static const char *cause_of(const Plan *plan, const ModelPlan *planned, const char *name, const PricedMethod *priced)
{
    if (priced->disabled)
        return NULL;
    ARRAY_FOREACH (cluster, &planned->model->clusters)
        if (text_equal(cluster->name, name) && cluster->problem.message)
            return "its cluster's entry is invalid";
    if (!plan_cluster(plan, name) || model_plan_bills(planned, name, priced))
        return NULL;
    return priced->method ? "another cluster has the same Prometheus and selector" : "its price does not resolve";
}

static const char *explain(const char *cause, const CostModel *model, Arena *arena)
{
    return arena_printf(arena, "not billed, as %s: see the Ready condition of CostModel %s", cause, model->name);
}

void omissions_find(const Plan *plan, const ModelPlan *planned, Omissions *omissions, Arena *arena)
{
    const CostModel *model = planned->model;
    ARRAY_FOREACH (cluster, &planned->held_clusters) {
        if (model->problem.message)
            *ARRAY_PUSH(omissions) = (Omission){.biller = plan->cluster_name,
                                                .model = model->name,
                                                .cluster = *cluster,
                                                .item = "",
                                                .method = "",
                                                .message = explain("the spec is invalid", model, arena)};
        ARRAY_FOREACH (priced, &planned->priced) {
            const char *cause = cause_of(plan, planned, *cluster, priced);
            if (cause)
                *ARRAY_PUSH(omissions) = (Omission){.biller = plan->cluster_name,
                                                    .model = model->name,
                                                    .cluster = *cluster,
                                                    .item = priced->item,
                                                    .method = priced->name,
                                                    .currency = model->currency,
                                                    .time_zone = model->time_zone,
                                                    .message = explain(cause, model, arena)};
        }
    }
}

int64_t omission_since(const Omission *omission, const ModelPlan *planned, const ModelState *state, int64_t opened,
                       int64_t now)
{
    const CostModel *model = planned->model;
    if (model->problem.message)
        return opened <= now ? opened : 0;
    const PricedMethod *priced = model_plan_priced(planned, omission->item, omission->method);
    int64_t first = starts_first_hour(state, model);
    for (int64_t hour = opened > first ? opened : first; hour <= now; hour += HOUR)
        if (starts_price(state, model, omission->cluster, priced, hour))
            return hour;
    return 0;
}
