/* All that is needed to measure one method on one cluster. The ledger keeps it with each hour, so that an hour can be
 * finished after its BillingItem or CostModel is gone. */
#pragma once

#include "api/costmodel.h"

typedef struct {
    MappedQuery usage, labels;
    const char *coverage, *gaps;
    AttributeMappers mappers;
    Capacity capacity;
    const char *used;
    Strings keys; /* of a result: the sources whose labels were read from kube-state-metrics */
    MeterType type;
    Combine combine;
    int64_t step;
    Pairs records; /* those that the queries use */
    Endpoint endpoint;
    const char *selector; /* of a result: what its queries were limited to, by the endpoint or by the operator's flag */
} Recipe;

/* The stored form. Equal recipes give equal text. */
const char *recipe_encode(const Recipe *recipe, Arena *arena);
int recipe_decode(const char *text, Arena *arena, Recipe *recipe, Error *error);
