#include "billing/meter/recipe.h"

#include "base/text.h"
#include "prom/promql.h"

Recipe recipe_of(const Method *method, const Pairs *records, const Endpoint *endpoint, Arena *arena)
{
    AUTO(array_done) Pairs needed = {0};
    promql_needs(method->usage.query, records, &needed);
    promql_needs(method->labels.query, records, &needed);
    promql_needs(method->meter.coverage, records, &needed);
    pairs_sort(&needed);
    Pairs kept = {.items = arena_alloc(arena, needed.count, sizeof(Pair))};
    ARRAY_FOREACH (record, &needed)
        kept.items[kept.count++] = *record;
    return (Recipe){.usage = method->usage,
                    .labels = method->labels,
                    .coverage = method->meter.coverage,
                    .type = method->meter.type,
                    .combine = method->meter.combine,
                    .step = method->meter.step,
                    .records = kept,
                    .endpoint = *endpoint};
}

int recipe_expand(const Recipe *recipe, Arena *arena, Recipe *expanded, Error *error)
{
    Recipe result = *recipe;
    const char **queries[] = {&result.usage.query, &result.labels.query, &result.coverage};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        AUTO(buffer_done) Buffer text = {0};
        if (promql_expand(*queries[i], &recipe->records, &text, error) < 0)
            return -1;
        *queries[i] = arena_strdup(arena, buffer_text(&text));
    }
    result.records = (Pairs){0};
    *expanded = result;
    return 0;
}

bool recipe_same_usage(const Recipe *left, const Recipe *right)
{
    AUTO(buffer_done) Buffer left_query = {0};
    AUTO(buffer_done) Buffer right_query = {0};
    Error error;
    return promql_expand(left->usage.query, &left->records, &left_query, &error) == 0 &&
           promql_expand(right->usage.query, &right->records, &right_query, &error) == 0 &&
           text_equal(left_query.data, right_query.data);
}

RecipeChoice recipe_choose(const Recipe *opened, const Recipe *current, bool same_unit)
{
    if (!current)
        return (RecipeChoice){.recipe = *opened};
    if (same_unit && current->type == opened->type)
        return (RecipeChoice){.recipe = *current};
    /* A rule that has changed with the unit may have recorded this hour in the new one. */
    return (RecipeChoice){*opened, .frozen = true, .from_source = !recipe_same_usage(opened, current)};
}
