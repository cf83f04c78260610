/* Would the cluster's Prometheus objects select a rule of ours, and if not, what must change? Pure. */
#pragma once

#include "json/json.h"
#include "runtime/settings.h"

/* One of a selector's matchExpressions. An entry of its matchLabels is one with a single value. */
typedef struct {
    const char *key;
    Strings values; /* none: any */
    bool negated;
} Requirement;

typedef struct {
    bool given;
    ARRAY(Requirement) requirements;
} LabelSelector;

/* A Prometheus object of prometheus-operator. */
typedef struct {
    const char *namespace, *name;
    LabelSelector rules;      /* not given: it selects none */
    LabelSelector namespaces; /* not given: only its own */
} RuleLoader;

/* The zero value says that nothing is known. */
typedef struct {
    ARRAY(RuleLoader) loaders;
    Pairs namespace_labels; /* of the namespace of our rules */
    bool forbidden;         /* the cluster may have Prometheus objects, but they may not be listed */
} Selection;

/* All of the result lies in the arena. */
RuleLoader rule_loader_decode(const cJSON *object, Arena *arena);
/* Sentences on why a rule with these labels is not loaded, and what to set. */
const char *selection_advice(const Selection *selection, const Pairs *labels, const Settings *settings, Arena *arena);
