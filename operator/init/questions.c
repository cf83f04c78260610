#include "init/questions.h"

#include "base/text.h"
#include "billing/meter/recipe.h"
#include "prom/expand.h"
#include "prom/selectors.h"

static void add_sources(Questions *questions, Arena *arena)
{
    Selectors selectors = selectors_of(questions->recipe.coverage, arena);
    ARRAY_FOREACH (selector, &selectors) {
        if (selector_negations(selector, questions->recipe.coverage))
            continue;
        strings_add_once(&questions->selectors, selector_text(selector, selector->matchers.count, arena));
        ARRAY_FOREACH (name, &selector->names)
            strings_add_once(&questions->metrics, *name);
    }
    AUTO(buffer_done) Buffer series = {0};
    ARRAY_FOREACH (selector, &questions->selectors) {
        buffer_separate(&series, " or ");
        buffer_add(&series, *selector);
    }
    questions->series = arena_strdup(arena, buffer_text(&series));
}

static const char *grouped(const Offer *offer, const char *device, const char *query, Arena *arena)
{
    AUTO(buffer_done) Buffer labels = {0};
    buffer_add(&labels, text_or(device, ""));
    for (size_t i = 0; i < COUNT_OF(offer->labels) && offer->labels[i]; i++) {
        buffer_separate(&labels, ", ");
        buffer_printf(&labels, "label_%s", offer->labels[i]);
    }
    return arena_printf(arena, "group by (%s) (%s\n)", buffer_text(&labels), query);
}

int questions_of(const Catalog *catalog, const Offer *offer, const Pairs *parameters, Arena *arena,
                 Questions *questions, Error *error)
{
    AUTO(array_done) Pairs all = {0};
    *ARRAY_PUSH(&all) = (Pair){"window", SURVEY_WINDOW};
    *ARRAY_PUSH(&all) = (Pair){"queues", ".+"};
    ARRAY_FOREACH (parameter, parameters)
        *ARRAY_PUSH(&all) = *parameter;
    *questions = (Questions){.item = catalog_decode(catalog_item(catalog, offer->item), &(Tuning){.parameters = all})};
    const BillingItem *item = questions->item;
    if (item->problem.message)
        return error_set(error, ERROR_INVALID, "item %s: %s", offer->item, item->problem.message);
    const Method *method = billing_item_method(item, offer->method);
    Recipe written = recipe_of(method, &item->records, &(Endpoint){0}, arena);
    if (recipe_expand(&written, arena, &questions->recipe, error) < 0)
        return -1;
    add_sources(questions, arena);

    AUTO(array_done) Pairs records = {0};
    *ARRAY_PUSH(&records) = (Pair){SOURCE_SERIES, questions->series};
    ARRAY_FOREACH (record, &item->records)
        *ARRAY_PUSH(&records) = *record;
    AUTO(buffer_done) Buffer stock = {0};
    if (promql_expand(text_or(offer->stock, method->usage.query), &records, &stock, error) < 0)
        return -1;
    questions->stock = grouped(offer, offer->device, stock.data, arena);
    questions->kinds = grouped(offer, NULL, stock.data, arena);
    questions->device = method->meter.mappers.device;
    questions->held = offer->device ? grouped(offer, questions->device, questions->recipe.usage.query, arena) : NULL;
    return 0;
}

void questions_done(Questions *questions)
{
    billing_item_freep(&questions->item);
    array_done(&questions->selectors);
    array_done(&questions->metrics);
}
