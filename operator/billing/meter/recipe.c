#include "billing/meter/recipe.h"

#include "base/text.h"
#include "prom/expand.h"

/* Those of `records` that the recipe's queries use. */
static Pairs records_for(const Recipe *recipe, const Pairs *records, Arena *arena)
{
    AUTO(array_done) Pairs needed = {0};
    const char *const queries[] = {recipe->usage.query, recipe->labels.query,   recipe->coverage,
                                   recipe->gaps,        recipe->capacity.query, recipe->used};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        promql_needs(queries[i], records, &needed);
    pairs_sort(&needed);
    Pairs kept;
    ARRAY_COPY(&kept, &needed, arena);
    return kept;
}

Recipe recipe_of(const Method *method, const Pairs *records, const Endpoint *endpoint, Arena *arena)
{
    Recipe recipe = {.usage = method->usage,
                     .labels = method->labels,
                     .coverage = method->meter.coverage,
                     .gaps = text_or(method->meter.gaps, ""),
                     .mappers = method->meter.mappers,
                     .capacity = {text_or(method->meter.capacity.query, ""), method->meter.capacity.by},
                     .used = text_or(method->meter.used, ""),
                     .type = method->meter.type,
                     .combine = method->meter.combine,
                     .step = method->meter.step,
                     .endpoint = *endpoint};
    recipe.records = records_for(&recipe, records, arena);
    return recipe;
}

Recipe recipe_narrow(const Recipe *recipe, bool idle, bool efficiency, Arena *arena)
{
    Recipe narrow = *recipe;
    narrow.capacity = idle ? recipe->capacity : (Capacity){"", ""};
    narrow.used = efficiency ? recipe->used : "";
    narrow.records = records_for(&narrow, &recipe->records, arena);
    return narrow;
}

int recipe_expand(const Recipe *recipe, Arena *arena, Recipe *expanded, Error *error)
{
    Recipe result = *recipe;
    const char **queries[] = {&result.usage.query, &result.labels.query,   &result.coverage,
                              &result.gaps,        &result.capacity.query, &result.used};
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

/* Stored recipes may lack a record that was not written out when they were made. It is taken to be the other's. */
static int write_out(const char *query, const Recipe *recipe, const Recipe *other, Buffer *out)
{
    AUTO(array_done) Pairs records = {0};
    ARRAY_FOREACH (record, &recipe->records)
        *ARRAY_PUSH(&records) = *record;
    ARRAY_FOREACH (record, &other->records)
        *ARRAY_PUSH(&records) = *record;
    return promql_expand(text_or(query, ""), &records, out, &(Error){0});
}

static bool ask_the_same(const char *left_query, const Recipe *left, const char *right_query, const Recipe *right)
{
    AUTO(buffer_done) Buffer left_text = {0};
    AUTO(buffer_done) Buffer right_text = {0};
    return write_out(left_query, left, right, &left_text) == 0 &&
           write_out(right_query, right, left, &right_text) == 0 && text_equal(left_text.data, right_text.data);
}

bool recipe_same_usage(const Recipe *left, const Recipe *right)
{
    return ask_the_same(left->usage.query, left, right->usage.query, right);
}

bool recipe_same_coverage(const Recipe *left, const Recipe *right)
{
    return ask_the_same(left->coverage, left, right->coverage, right);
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
