/* For unit tests: a plan for the cluster "east", and one item "gpu" with the methods A, B and the disabled Off. */
#pragma once

#include "billing/meter/testing.h"
#include "billing/plan/plan.h"

#define PRICE(method) "{item: gpu, method: " #method ", price: 1}"
#define USAGE "usage: {query: q, mappers: {name: pod}}"

typedef struct {
    BillingItem *item;
    CostModel *models[2];
    Plan plan;
} World;

/* It takes over the models. The second may be NULL. */
static inline World world_of(CostModel *first, CostModel *second)
{
    static const Settings settings = {.cluster_name = "east", .prometheus.url = "http://own"};
    World world = {.models = {first, second}};
    world.item = testing_item("gpu", "methods: [{name: A, item: a, " USAGE "}, {name: B, item: b, " USAGE "}, "
                                     "{name: 'Off', item: c, enabled: false, " USAGE "}]");
    assert_problem(world.item->problem, NULL);
    const BillingItem *items[] = {world.item};
    const CostModel *models[] = {first, second};
    world.plan = plan_make(&(BillingItems){items, 1, 0}, &(CostModels){models, second ? 2 : 1, 0}, &settings);
    return world;
}

static inline void world_done(World *world)
{
    plan_done(&world->plan);
    billing_item_freep(&world->item);
    cost_model_freep(&world->models[0]);
    cost_model_freep(&world->models[1]);
}
