/* All that is needed to measure one method on one cluster. The ledger keeps it with each hour, so that an hour can be
 * finished after its BillingItem or CostModel is gone. */
#pragma once

#include "api/costmodel.h"

typedef struct {
    MappedQuery usage, labels;
    const char *coverage;
    MeterType type;
    Combine combine;
    int64_t step;
    Pairs records; /* those that the queries use */
    Endpoint endpoint;
} Recipe;

/* `records` are those of all items. The recipe refers to the arguments and to `arena`. */
Recipe recipe_of(const Method *method, const Pairs *records, const Endpoint *endpoint, Arena *arena);
/* The same recipe with each record's expression in place of its name. */
int recipe_expand(const Recipe *recipe, Arena *arena, Recipe *expanded, Error *error);

/* Do they ask the exporter for the same usage, once their records are written out? */
bool recipe_same_usage(const Recipe *left, const Recipe *right);

/* The stored form. Equal recipes give equal text. */
const char *recipe_encode(const Recipe *recipe, Arena *arena);
int recipe_decode(const char *text, Arena *arena, Recipe *recipe, Error *error);
