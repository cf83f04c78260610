/* What is to be billed, as the BillingItems and CostModels now stand. A pure function of them. */
#pragma once

#include "api/costmodel.h"
#include "api/verdicts.h"
#include "billing/meter/recipe.h"
#include "runtime/settings.h"

/* A method that a model has one or more prices for. */
typedef struct {
    const char *item, *name;
    const Method *method; /* NULL while the price does not resolve */
    bool disabled;
} PricedMethod;

typedef struct {
    const CostModel *model;
    Strings wanted_clusters; /* those of its spec, or the operator's own */
    Strings held_clusters;   /* those of them that no other model has */
    ARRAY(Cluster) metered;  /* those of them that this operator measures */
    Pairs twins;             /* those of them that read the very same series as another, each with the other's name */
    ARRAY(PricedMethod) priced;
    Problems problems;
    const char *reason; /* of the first problem, for the Ready condition */
    bool stalled;       /* only an edit can solve one of the problems */
} ModelPlan;

typedef struct {
    Arena arena;
    const char *cluster_name;
    Verdicts verdicts;
    Pairs records; /* of all accepted items */
    ARRAY(ModelPlan) models;
} Plan;

/* The plan refers to the items, the models and the settings. */
Plan plan_make(const BillingItems *items, const CostModels *models, const Settings *settings);
void plan_done(Plan *plan);

const ModelPlan *plan_model(const Plan *plan, const char *name);
/* The enabled method of an accepted item that has this key, priced or not; or NULL. */
const Method *plan_method(const Plan *plan, const char *key);
/* The cluster of this name, if this operator measures it; or NULL. */
const Cluster *plan_cluster(const Plan *plan, const char *name);
const PricedMethod *model_plan_priced(const ModelPlan *model, const char *item, const char *method);
/* Does the price resolve, and can the method tell the metered cluster's series from its twin's, if it has one? */
bool model_plan_bills(const ModelPlan *model, const char *cluster, const PricedMethod *priced);
