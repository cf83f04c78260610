#include "report/preview/preview.h"

#include <string.h>

#include "base/text.h"
#include "billing/attribute/attribute.h"
#include "billing/meter/recipe.h"
#include "ledger/billers.h"
#include "ledger/models.h"
#include "report/preview/reach.h"
#include "report/scan.h"

static const Endpoint NO_ENDPOINT = {.url = "", .secret = ""};

typedef struct {
    Ledger *ledger;
    const Proposal *proposal;
    const ReportQuery *query;
    Scan *scan;
    PreviewObserver observer;
    Comparison *comparison;
    Arena arena;
    Map billers;
    Pairs records; /* of all the items */
    Reach reach;
    Error failure; /* the proposal's own, which the ledger must not be blamed for */

    /* Of the present hour. */
    const CostModel *model; /* NULL if it is left out */
    bool repriced;
    Usage usage;
    Charges charges;
    Map places; /* of each resource, by what no attribution changes; only if the scan visits lines */
    Buffer key;
} Run;

/* Where a resource is in the charges. */
typedef struct {
    const Subtotal *subtotal;
    const Totals *line;
} Place;

static void forget_hour(Run *run)
{
    map_done(&run->places);
    charges_done(&run->charges);
    usage_done(&run->usage);
    run->charges = (Charges){0};
    run->model = NULL;
    run->repriced = false;
}

static void run_done(Run *run)
{
    forget_hour(run);
    MAP_FOREACH (entry, &run->billers) {
        BillerHistory *biller = entry->value;
        array_done(&biller->aliases);
        array_done(&biller->models);
    }
    map_done(&run->billers);
    array_done(&run->records);
    buffer_done(&run->key);
    reach_done(&run->reach);
    arena_done(&run->arena);
}

static int read_billers(Run *run, Error *error)
{
    ledger_begin(run->ledger, LEDGER_READ);
    AUTO(array_done) Billers billers = ledger_billers(run->ledger, &run->arena);
    ARRAY_FOREACH (biller, &billers) {
        BillerHistory *history = arena_alloc(&run->arena, 1, sizeof *history);
        map_entry(&run->billers, biller->name)->value = history;
        *history = (BillerHistory){.aliases = ledger_aliases(run->ledger, biller->name, &run->arena)};
        ARRAY_FOREACH (model, &run->proposal->models) {
            AUTO(model_state_done)
            ModelState state = ledger_model(run->ledger, biller->name, (*model)->name, &run->arena);
            if (state.uid)
                *ARRAY_PUSH(&history->models) = (*model)->name;
        }
    }
    return ledger_end(run->ledger, error);
}

/* All that decides which resources a recipe finds, and their usage and labels. */
static const char *essence_of(Recipe recipe, Arena *arena)
{
    Error ignored; /* the records then stay as they are, and are compared too */
    recipe.coverage = recipe.gaps = recipe.selector = "";
    recipe.endpoint = NO_ENDPOINT;
    recipe.keys = (Strings){0};
    recipe = recipe_narrow(&recipe, false, false, arena);
    recipe_expand(&recipe, arena, &recipe, &ignored);
    return recipe_encode(&recipe, arena);
}

typedef enum { CHANGE_NONE, CHANGE_OF_METERING, CHANGE_OF_QUERY } Change;

static Change change_since(const Run *run, const Hour *hour, const Method *method)
{
    AUTO(arena_done) Arena arena = {0};
    Recipe was = ledger_recipe(run->ledger, hour->result.recipe, &arena);
    Recipe is = recipe_of(method, &run->records, &NO_ENDPOINT, &arena);
    if (ledger_failed(run->ledger) || text_equal(essence_of(was, &arena), essence_of(is, &arena)))
        return CHANGE_NONE;
    return recipe_same_usage(&was, &is) ? CHANGE_OF_METERING : CHANGE_OF_QUERY;
}

static void warn_of(const Run *run, const Hour *hour, const char *what)
{
    comparison_warn(run->comparison, "%s: %s/%s %s", run->model->name, hour->item, hour->method, what);
}

static const char *key_of(Run *run, const Account *account, const char *name)
{
    buffer_truncate(&run->key, 0);
    buffer_printf(&run->key, "%s\xFF%s\xFF%s\xFF%s", account->project, account->namespace, account->labels, name);
    return run->key.data;
}

static void find_places(Run *run)
{
    size_t line = 0;
    ARRAY_FOREACH (subtotal, &run->charges.subtotals)
        for (int64_t i = 0; i < subtotal->resources; i++, line++) {
            Place *place = arena_alloc(&run->usage.arena, 1, sizeof *place);
            *place = (Place){subtotal, &run->charges.lines.items[line]};
            map_entry(&run->places, key_of(run, &subtotal->account, run->usage.resources.items[line].name))->value =
                place;
        }
}

/* Reads the hour's usage, and attributes it as a correction would. */
static void attribute(Run *run, const Fact *fact, const Terms *terms)
{
    const Hour *hour = fact->hour;
    if (terms->idle && !fact->terms->idle)
        warn_of(run, hour,
                "was measured without idle capacity, whose cost is not in these amounts; only a correction with "
                "remeasure: true adds it");
    AUTO(array_done) Strings annotations = {0};
    dimensions_keys(&fact->terms->dimensions, SOURCE_NAMESPACE_ANNOTATION, &annotations);
    const size_t known = annotations.count;
    dimensions_keys(&terms->dimensions, SOURCE_NAMESPACE_ANNOTATION, &annotations);
    for (size_t i = known; i < annotations.count; i++)
        comparison_warn(run->comparison,
                        "%s: the ledger has the annotation %s only once an applied model names it, so a correction may "
                        "move more than is shown",
                        run->model->name, annotations.items[i]);
    ledger_usage(run->ledger, hour, &run->usage);
    const Strings read = ledger_recipe(run->ledger, hour->result.recipe, &run->usage.arena).keys;
    attribute_to_terms(run->ledger, proposal_is_at_home(&run->billers, hour) ? hour->biller : NULL, terms, &read, NULL,
                       &run->usage);
    if (run->usage.coverage.undescribed)
        warn_of(run, hour,
                "has hours that were stored without labels that a dimension needs, so its next source is shown; only a "
                "correction with remeasure: true reads them");
}

static int reprice(Run *run, const Fact *fact, Offer offer, Error *error)
{
    const Hour *hour = fact->hour;
    Terms terms = offer_terms(offer, run->model, proposal_cluster(&run->billers, run->model, hour), fact->terms);
    Change change = offer.method ? change_since(run, hour, offer.method) : CHANGE_NONE;
    if (change == CHANGE_OF_METERING)
        warn_of(run, hour,
                "was measured with other labels, mappers or meter; only a correction with remeasure: true uses the new "
                "ones");
    if (change == CHANGE_OF_QUERY) {
        warn_of(run, hour, "was measured with another query; only a correction with remeasure: true uses the new one");
        if (!terms_count_in(fact->terms, terms.unit, terms.divisor)) {
            warn_of(run, hour, "has changed its unit along with its query, so those hours stay as they were billed");
            return 0;
        }
    }
    if (hour->result.coverage.unlabelled == UNLABELLED_ALL && tariff_needs_labels(&terms.tariff))
        warn_of(run, hour, "has hours that were stored without labels, which its label overrides cannot tell apart");
    if (!text_equal(terms.currency, fact->terms->currency))
        comparison_warn(run->comparison,
                        "%s: its prices are in %s, but hours were billed in %s; each currency has its own rows, and "
                        "nothing is converted",
                        run->model->name, terms.currency, fact->terms->currency);

    attribute(run, fact, &terms);
    if (ledger_failed(run->ledger))
        return 0;
    if (price_usage(&terms, &run->usage, &run->charges, error) < 0)
        return error_wrap(error, "%s %s/%s", fact->hour_text.text, hour->item, hour->method);
    reach_add(&run->reach, run->model, offer.price, &run->charges);
    run->repriced = true;
    /* With dimensions, the lines of one subtotal may go to several. */
    run->scan->lines |= terms.dimensions.count || fact->terms->dimensions.count;
    if (run->scan->lines)
        find_places(run);
    return 0;
}

static int open_hour(Run *run, const Fact *fact, Error *error)
{
    const Hour *hour = fact->hour;
    forget_hour(run);
    run->scan->lines =
        report_query_sums_from(run->query, COLUMN_NAME) || report_query_selects_from(run->query, COLUMN_NAME);
    if (proposal_model(run->proposal, &run->billers, hour, &run->model, error) < 0)
        return -1;
    Offer offer = run->model ? proposal_offer(run->proposal, &run->billers, run->model, hour) : (Offer){0};
    if (run->model)
        reach_pass(&run->reach, run->model, offer.price, hour->id.start);
    if (!hour->result.id)
        return 0;
    if (!run->proposal->models.count) {
        comparison_add_hour(run->comparison, hour->id.start);
        return 0;
    }
    if (!run->model) {
        comparison_warn(run->comparison,
                        "cluster %s, billed by %s, belongs to none of these CostModels and is left out",
                        hour->id.cluster, hour->model);
        return 0;
    }
    if (!text_equal(run->model->name, hour->model))
        comparison_warn(run->comparison, "%s: it is compared with what %s billed on cluster %s", run->model->name,
                        hour->model, hour->id.cluster);
    run->reach.last_hour = hour->id.start;
    comparison_add_hour(run->comparison, hour->id.start);

    if (offer.price && !hour->lines_dropped)
        return reprice(run, fact, offer, error);
    if (offer.price)
        warn_of(run, hour, "has hours whose lines are gone (--keep-lines), which stay as they were billed");
    else if (hour->result.resources)
        warn_of(run, hour,
                "has no price for hours that were billed, which stay as they are; to see them without the charge, "
                "price it at 0");
    return 0;
}

static int on_hour(void *context, Fact *fact, Error *error)
{
    Run *run = context;
    if (open_hour(run, fact, error) == 0)
        return 0;
    run->failure = *error;
    return -1;
}

static int compare_to_subtotal(const void *fact, const void *subtotal)
{
    return account_compare(&((const Fact *)fact)->subtotal->account, &((const Subtotal *)subtotal)->account);
}

/* Where the same subtotal or line is in the new charges. Its subtotal is NULL if it is in none. */
static Place place_of(Run *run, const Fact *fact)
{
    if (fact->line) {
        const Place *place = map_get(&run->places, key_of(run, &fact->subtotal->account, fact->line->name));
        return place ? *place : (Place){0};
    }
    const Subtotal *first = run->charges.subtotals.items;
    const Subtotal *subtotal =
        first ? bsearch(fact, first, run->charges.subtotals.count, sizeof *first, compare_to_subtotal) : NULL;
    return (Place){subtotal, subtotal ? &subtotal->totals : NULL};
}

/* A condition on a dimension tests each side's own value. */
static int add_side(Run *run, Side side, Fact *fact, const char *currency, Totals totals, Error *error)
{
    if (!fact_passes(fact, run->query, COLUMN_DIMENSION, COLUMN_DIMENSION))
        return 0;
    if (run->observer.add(run->observer.context, side, run->model ? run->model->name : fact->hour->model, fact, totals,
                          error) < 0)
        return -1;
    if (!run->model)
        return 0;
    const char *cells[QUERY_COLUMN_LIMIT];
    size_t count = 0;
    ARRAY_FOREACH (column, &run->query->by)
        cells[count++] = fact_value(fact, column);
    return comparison_add(run->comparison, side, &(Strings){cells, .count = count}, currency, totals.amount, error);
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    Run *run = context;
    if (!run->model && run->proposal->models.count)
        return 0;
    const Totals billed = *fact_totals(fact);
    if (add_side(run, SIDE_BILLED, fact, fact->terms->currency, billed, error) < 0)
        return -1;
    if (!run->model || !run->repriced)
        return add_side(run, SIDE_PREVIEW, fact, fact->terms->currency, billed, error);

    const Place place = place_of(run, fact);
    if (!place.subtotal)
        return account_is_idle(&fact->subtotal->account)
                   ? 0
                   : error_set(error, ERROR_INVALID, "%s has a subtotal without lines; run `ledger verify`",
                               fact->hour_text.text);
    Fact proposed = *fact;
    proposed.subtotal = place.subtotal;
    proposed.price_text = (DecimalText){0};
    return add_side(run, SIDE_PREVIEW, &proposed, run->model->currency, *place.line, error);
}

int preview_compare(Ledger *ledger, const Proposal *proposal, const ReportQuery *query, int64_t now,
                    PreviewObserver observer, Comparison *comparison, Error *error)
{
    AUTO(run_done)
    Run run = {.ledger = ledger,
               .proposal = proposal,
               .query = query,
               .observer = observer,
               .comparison = comparison,
               .reach = {.proposal = proposal, .query = query}};
    ARRAY_FOREACH (model, &proposal->models)
        *ARRAY_PUSH(&comparison->models) = (*model)->name;
    ARRAY_FOREACH (column, &query->by)
        *ARRAY_PUSH(&comparison->columns) = column->title;
    ARRAY_FOREACH (item, &proposal->items)
        ARRAY_FOREACH (record, &(*item)->records)
            *ARRAY_PUSH(&run.records) = *record;

    AUTO(incomplete_done) Incomplete incomplete = {0};
    Scan scan = {.query = query,
                 .now = now,
                 .any_dimensions = true,
                 .attributes = report_query_sums_from(query, COLUMN_POD),
                 .on_hour = on_hour,
                 .on_fact = on_fact,
                 .context = &run,
                 .incomplete = &incomplete};
    run.scan = &scan;
    if (read_billers(&run, error) < 0 || report_scan(ledger, &scan, error) < 0) {
        *error = run.failure.kind ? run.failure : *error;
        return -1;
    }
    if (proposal->models.count)
        reach_explain(&run.reach, comparison);
    if (incomplete.hours.count) {
        AUTO(buffer_done) Buffer warning = {0};
        incomplete_describe(&incomplete, &warning);
        comparison_warn(comparison, "%s", warning.data);
    }
    return 0;
}
