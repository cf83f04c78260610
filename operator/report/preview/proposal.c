#include "report/preview/proposal.h"

#include "base/text.h"

const BillingItem *proposal_item(const Proposal *proposal, const char *name)
{
    ARRAY_FOREACH (item, &proposal->items)
        if (text_equal((*item)->name, name))
            return *item;
    return NULL;
}

static const BillerHistory *biller_of(const Map *billers, const Hour *hour)
{
    static const BillerHistory unknown;
    const BillerHistory *biller = map_get(billers, hour->biller);
    return biller ? biller : &unknown;
}

static bool has_been_run(const Map *billers, const CostModel *model)
{
    MAP_FOREACH (entry, billers)
        if (strings_contain(&((const BillerHistory *)entry->value)->models, model->name))
            return true;
    return false;
}

const char *proposal_cluster(const Map *billers, const CostModel *model, const Hour *hour)
{
    ARRAY_FOREACH (cluster, &model->clusters)
        if (hour_is_of_cluster(hour, cluster->name, &biller_of(billers, hour)->aliases))
            return cluster->name;
    return hour->biller;
}

bool proposal_is_at_home(const Map *billers, const Hour *hour)
{
    return hour_is_of_cluster(hour, hour->biller, &biller_of(billers, hour)->aliases);
}

static bool has_cluster(const Map *billers, const CostModel *model, const Hour *hour)
{
    const BillerHistory *biller = biller_of(billers, hour);
    ARRAY_FOREACH (cluster, &model->clusters)
        if (hour_is_of_cluster(hour, cluster->name, &biller->aliases))
            return true;
    return !model->clusters.count && proposal_is_at_home(billers, hour) &&
           (strings_contain(&biller->models, model->name) || !has_been_run(billers, model));
}

int proposal_model(const Proposal *proposal, const Map *billers, const Hour *hour, const CostModel **model,
                   Error *error)
{
    const CostModel *found = NULL;
    ARRAY_FOREACH (candidate, &proposal->models) {
        if (!has_cluster(billers, *candidate, hour))
            continue;
        if (found)
            return error_set(
                error, ERROR_INVALID,
                "CostModels %s and %s both have cluster %s, which can belong to only one; preview them one at a time",
                found->name, (*candidate)->name, hour->id.cluster);
        found = *candidate;
    }
    *model = found;
    return 0;
}

Offer proposal_offer(const Proposal *proposal, const Map *billers, const CostModel *model, const Hour *hour)
{
    const Aliases *aliases = &biller_of(billers, hour)->aliases;
    Offer offer = {0};
    Likeness best = LIKENESS_NONE;
    ARRAY_FOREACH (price, &model->prices) {
        const BillingItem *item = proposal_item(proposal, price->item);
        const Method *method = item ? billing_item_method(item, price->method) : NULL;
        if (method && !method->enabled)
            continue;
        Likeness likeness = hour_likeness(hour, price->item, price->method, method ? method->key : NULL, aliases);
        if (likeness > best) {
            offer = (Offer){price, method};
            best = likeness;
        }
    }
    if (offer.price)
        offer.price =
            price_at(model, offer.price->item, offer.price->method, proposal->latest ? INT64_MAX : hour->id.start);
    return offer;
}

Terms offer_terms(Offer offer, const CostModel *model, const char *cluster, const Terms *stored)
{
    const Method as_stored = {
        .unit.en = stored->unit, .divisor = stored->divisor, .meter.minimum_duration = stored->minimum_duration};
    return terms_of(model, offer.price, offer.method ? offer.method : &as_stored, cluster);
}
