/* The recipe that a method gives an hour, and its form with the recording rules written out. Pure. */
#pragma once

#include "ledger/format/recipe.h"

/* `records` are those of all items. The recipe refers to the arguments and to `arena`. */
Recipe recipe_of(const Method *method, const Pairs *records, const Endpoint *endpoint, Arena *arena);
/* The same recipe without the queries that the terms have no use for. */
Recipe recipe_narrow(const Recipe *recipe, bool idle, bool efficiency, Arena *arena);
/* The same recipe with each record's expression in place of its name. */
int recipe_expand(const Recipe *recipe, Arena *arena, Recipe *expanded, Error *error);

/* Do they ask the exporter for the same, once their records are written out? */
bool recipe_same_usage(const Recipe *left, const Recipe *right);
bool recipe_same_coverage(const Recipe *left, const Recipe *right);

typedef struct {
    Recipe recipe;
    bool frozen;      /* it is the recipe that the hour was opened with, although the method has another */
    bool from_source; /* the recorded series are not to be trusted for it */
} RecipeChoice;

/* An hour is measured with the method's `current` recipe, so that mending a query mends the hours that it failed. But
 * its price is for its own unit, so it keeps the recipe that it was `opened` with unless the method has the
 * `same_unit`. `current` is NULL if the method is gone. */
RecipeChoice recipe_choose(const Recipe *opened, const Recipe *current, bool same_unit);
