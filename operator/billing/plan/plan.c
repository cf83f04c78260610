#include "billing/plan/plan.h"

#include <string.h>

#include "api/conditions.h"
#include "base/map.h"
#include "base/text.h"

static void add_problem(ModelPlan *planned, const char *reason, bool stalls, Problem problem)
{
    ARRAY_FOREACH (known, &planned->problems)
        if (text_equal(known->message, problem.message))
            return;
    *ARRAY_PUSH(&planned->problems) = problem;
    planned->reason = planned->reason ? planned->reason : reason;
    planned->stalled |= stalls;
}

const PricedMethod *model_plan_priced(const ModelPlan *model, const char *item, const char *method)
{
    ARRAY_FOREACH (priced, &model->priced)
        if (text_equal(priced->item, item) && text_equal(priced->name, method))
            return priced;
    return NULL;
}

/* A method is billed only if all of its entries resolve: skipping one would bill its hours at another's price. */
static void plan_price(Plan *plan, ModelPlan *planned, const Price *price)
{
    const Verdict *verdict = verdicts_find(&plan->verdicts, price->item);
    const BillingItem *item = verdict ? verdict->item : NULL;
    Problem problem = {0};
    const Method *method = cost_model_resolve(planned->model, price, item, &plan->arena, &problem);
    if (method && verdict && !verdict->accepted) {
        problem.field = arena_printf(&plan->arena, "spec.prices[%td].item", price - planned->model->prices.items);
        problem.message = arena_printf(&plan->arena, "%s: BillingItem %s is in conflict: %s", problem.field,
                                       price->item, verdict->conflict.message);
        method = NULL;
    }
    const Method *named = item && !item->problem.message ? billing_item_method(item, price->method) : NULL;
    if (!method)
        add_problem(planned, REASON_UNRESOLVED_PRICE, verdict && verdict->accepted, problem);

    PricedMethod *priced = (PricedMethod *)model_plan_priced(planned, price->item, price->method);
    if (!priced)
        *ARRAY_PUSH(&planned->priced) = (PricedMethod){price->item, price->method, method, named && !named->enabled};
    else if (!method)
        priced->method = NULL;
}

static ModelPlan plan_one(Plan *plan, const CostModel *model)
{
    ModelPlan planned = {.model = model};
    AUTO(array_done) Problems problems = {0};
    cost_model_problems(model, &problems);
    ARRAY_FOREACH (problem, &problems)
        add_problem(&planned, REASON_INVALID_SPEC, true, *problem);

    if (model->problem.message) {
        ARRAY_FOREACH (name, &model->held_clusters)
            *ARRAY_PUSH(&planned.wanted_clusters) = *name;
        return planned;
    }
    ARRAY_FOREACH (cluster, &model->clusters)
        *ARRAY_PUSH(&planned.wanted_clusters) = cluster->name;
    if (!model->clusters.count)
        *ARRAY_PUSH(&planned.wanted_clusters) = plan->cluster_name;
    ARRAY_FOREACH (price, &model->prices)
        plan_price(plan, &planned, price);
    return planned;
}

/* The present holder keeps a cluster, and among newcomers the oldest wins. */
static bool has_better_claim(const CostModel *model, const CostModel *other, const char *cluster)
{
    bool holds = strings_contain(&model->held_clusters, cluster);
    if (holds != strings_contain(&other->held_clusters, cluster))
        return holds;
    return model->created != other->created ? model->created < other->created : strcmp(model->name, other->name) < 0;
}

static const CostModel *holder_of(const Plan *plan, const char *cluster, const CostModel *claimant)
{
    const CostModel *holder = claimant;
    ARRAY_FOREACH (planned, &plan->models)
        if (strings_contain(&planned->wanted_clusters, cluster) && has_better_claim(planned->model, holder, cluster))
            holder = planned->model;
    return holder;
}

static void assign_clusters(Plan *plan, ModelPlan *planned)
{
    const CostModel *model = planned->model;
    const Cluster own = {.name = plan->cluster_name, .prometheus = {.url = "", .secret = ""}};
    for (size_t i = 0; i < planned->wanted_clusters.count; i++) {
        const char *name = planned->wanted_clusters.items[i];
        const CostModel *holder = holder_of(plan, name, model);
        if (holder != model) {
            const char *message = arena_printf(
                &plan->arena, "spec.clusters: cluster %s belongs to CostModel %s; remove it from one of the two", name,
                holder->name);
            add_problem(planned, REASON_CONFLICT, true, (Problem){"spec.clusters", message});
            continue;
        }
        *ARRAY_PUSH(&planned->held_clusters) = name;
        if (model->problem.message)
            continue;
        const Cluster *cluster = model->clusters.count ? &model->clusters.items[i] : &own;
        if (!cluster->problem.message && (*cluster->prometheus.url || text_equal(name, plan->cluster_name)))
            *ARRAY_PUSH(&planned->metered) = *cluster;
    }
}

/* Equal for endpoints that give the same series. Credentials count, since they may choose a tenant. */
static const char *source_of(const Cluster *cluster, const PrometheusSettings *own, Arena *arena)
{
    Endpoint endpoint = cluster->prometheus;
    if (!*endpoint.url) {
        bool signs_in =
            !text_empty(own->token_file) || !text_empty(own->username) || !text_empty(own->certificate_file);
        endpoint = (Endpoint){text_or(own->url, ""), signs_in ? "(flags)" : "", pairs_copy(&own->headers, arena),
                              pairs_copy(&own->query_params, arena), own->selector};
        pairs_sort(&endpoint.headers);
        pairs_sort(&endpoint.query_params);
    }
    endpoint.url = arena_strndup(arena, endpoint.url, strlen(endpoint.url) - text_ends_with(endpoint.url, "/"));
    AUTO(json_freep) cJSON *json = endpoint_encode(&endpoint);
    return json_print_to(json, arena);
}

bool model_plan_bills(const ModelPlan *model, const char *cluster, const PricedMethod *priced)
{
    return priced->method && (*priced->method->usage.mappers.cluster || !pairs_get(&model->twins, cluster));
}

static void refuse_twins(Plan *plan, ModelPlan *planned, const char *first, const char *second)
{
    *ARRAY_PUSH(&planned->twins) = (Pair){first, second};
    *ARRAY_PUSH(&planned->twins) = (Pair){second, first};
    AUTO(buffer_done) Buffer methods = {0};
    ARRAY_FOREACH (priced, &planned->priced) {
        if (priced->method && !model_plan_bills(planned, first, priced)) {
            buffer_separate(&methods, ", ");
            buffer_printf(&methods, "%s/%s", priced->item, priced->name);
        }
    }
    if (!methods.length)
        return;
    const char *message = arena_printf(
        &plan->arena,
        "spec.clusters: %s and %s have the same Prometheus and selector, so %.300s would be billed twice and "
        "is billed on neither; give each a prometheus.selector, such as cluster=\"%s\"",
        first, second, methods.data, second);
    add_problem(planned, REASON_SAME_SOURCE, true, (Problem){"spec.clusters", message});
}

static void find_twins(Plan *plan, ModelPlan *planned, const PrometheusSettings *own)
{
    AUTO(map_done) Map sources = {0};
    ARRAY_FOREACH (cluster, &planned->metered) {
        MapEntry *entry = map_entry(&sources, source_of(cluster, own, &plan->arena));
        if (entry->value)
            refuse_twins(plan, planned, ((const Cluster *)entry->value)->name, cluster->name);
        else
            entry->value = cluster;
    }
}

static void gather_records(Plan *plan)
{
    AUTO(map_done) Map seen = {0};
    ARRAY_FOREACH (verdict, &plan->verdicts.verdicts) {
        ARRAY_FOREACH (record, &verdict->item->records) {
            if (!verdict->accepted || map_has(&seen, record->name))
                continue;
            map_entry(&seen, record->name);
            *ARRAY_PUSH(&plan->records) = *record;
        }
    }
}

Plan plan_make(const BillingItems *items, const CostModels *models, const Settings *settings)
{
    Plan plan = {.cluster_name = settings->cluster_name, .verdicts = claims_resolve(items)};
    gather_records(&plan);
    ARRAY_FOREACH (model, models) {
        ModelPlan planned = plan_one(&plan, *model);
        *ARRAY_PUSH(&plan.models) = planned;
    }
    ARRAY_FOREACH (planned, &plan.models) {
        assign_clusters(&plan, planned);
        find_twins(&plan, planned, &settings->prometheus);
    }
    return plan;
}

void plan_done(Plan *plan)
{
    ARRAY_FOREACH (planned, &plan->models) {
        array_done(&planned->wanted_clusters);
        array_done(&planned->held_clusters);
        array_done(&planned->metered);
        array_done(&planned->twins);
        array_done(&planned->priced);
        array_done(&planned->problems);
    }
    array_done(&plan->models);
    array_done(&plan->records);
    verdicts_done(&plan->verdicts);
    arena_done(&plan->arena);
}

const ModelPlan *plan_model(const Plan *plan, const char *name)
{
    ARRAY_FOREACH (planned, &plan->models)
        if (text_equal(planned->model->name, name))
            return planned;
    return NULL;
}

const Method *plan_method(const Plan *plan, const char *key)
{
    ARRAY_FOREACH (verdict, &plan->verdicts.verdicts)
        ARRAY_FOREACH (method, &verdict->item->methods)
            if (verdict->accepted && method->enabled && text_equal(method->key, key))
                return method;
    return NULL;
}

const Cluster *plan_cluster(const Plan *plan, const char *name)
{
    ARRAY_FOREACH (planned, &plan->models)
        ARRAY_FOREACH (cluster, &planned->metered)
            if (text_equal(cluster->name, name))
                return cluster;
    return NULL;
}
