#include "billing/hours/owner.h"

#include "base/text.h"

bool owner_is_ours_to_decide(const Succession *succession, const Tenure *tenure)
{
    const char *own = succession->plan->cluster_name;
    return aliases_end(succession->aliases, ALIAS_CLUSTER, own, tenure->cluster) > tenure->from ||
           (text_equal(tenure->biller, own) && !billers_find(succession->billers, tenure->cluster));
}

Inheritance owner_decide(const Succession *succession, const Tenure *tenure, const char *currency)
{
    const Plan *plan = succession->plan;
    if (plan_model(plan, tenure->opener))
        return (Inheritance){0};
    ARRAY_FOREACH (planned, &plan->models) {
        const CostModel *model = planned->model;
        ARRAY_FOREACH (cluster, &planned->held_clusters) {
            int64_t end = aliases_end(succession->aliases, ALIAS_CLUSTER, *cluster, tenure->cluster);
            if (end <= tenure->from)
                continue;
            /* An invalid spec says nothing of currency or billFrom, so such a model keeps what it has. */
            if (model->problem.message && text_equal(model->name, tenure->model))
                return (Inheritance){model->name, tenure->from, tenure->to};
            if (!model->problem.message && text_equal(model->currency, currency))
                return (Inheritance){model->name, succession->first_hours[planned - plan->models.items], end};
        }
    }
    return (Inheritance){0};
}
