/* Checks BillingItems, CostModels, Contracts and Budgets, and prints what the items generate, with no cluster. */
#include <stdio.h>

#include "api/costmodel.h"
#include "api/currency.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/manifests.h"
#include "cli/settings_flags.h"
#include "finance/budget/cover.h"
#include "finance/rating/review.h"
#include "kube/object.h"
#include "slark/render/objects.h"

typedef struct {
    Manifests manifests;
    Map item_sources, model_sources, contract_sources, budget_sources; /* a name to its Manifest */
    Map items;                                                         /* a name to its BillingItem */
    size_t contracts;
} Input;

static void input_done(Input *input)
{
    MAP_FOREACH (entry, &input->items)
        billing_item_free(entry->value);
    map_done(&input->items);
    map_done(&input->item_sources);
    map_done(&input->model_sources);
    map_done(&input->contract_sources);
    map_done(&input->budget_sources);
    manifests_done(&input->manifests);
}

static Map *sources_for(Input *input, const Manifest *manifest)
{
    const char *kind = json_string(manifest->object, "kind");
    if (text_equal(kind, "BillingItem"))
        return &input->item_sources;
    if (text_equal(kind, "CostModel"))
        return &input->model_sources;
    if (text_equal(kind, "Contract"))
        return &input->contract_sources;
    if (text_equal(kind, "Budget"))
        return &input->budget_sources;
    if (text_after(json_string(manifest->object, "apiVersion"), API_GROUP "/") && !text_equal(kind, "Bill") &&
        !text_equal(kind, "Invoice"))
        manifests_report(
            &input->manifests, manifest,
            (Problem){"kind", "kind: " API_GROUP " has BillingItem, CostModel, Contract and Budget, but not this"});
    return NULL;
}

static void add_source(Input *input, Manifest *manifest)
{
    Map *sources = sources_for(input, manifest);
    if (!sources)
        return;
    const char *namespace =
        sources == &input->budget_sources ? json_string(manifest->object, "metadata.namespace") : "";
    AUTO(freep) char *key = kube_object_key(namespace, json_string(manifest->object, "metadata.name"));
    manifests_admit(&input->manifests, manifest, sources, key);
}

/* By name, so that the order of the files does not matter. */
static Verdicts check_items(Input *input)
{
    AUTO(array_done) Strings names = map_sorted_keys(&input->item_sources);

    AUTO(array_done) BillingItems items = {0};
    ARRAY_FOREACH (name, &names) {
        const Manifest *manifest = map_get(&input->item_sources, *name);
        BillingItem *item = billing_item_decode(manifest->object);
        /* What a cluster once made of the item does not count. */
        item->uid = "";
        item->held = (Claims){.category = ""};
        item->created = 0;
        map_entry(&input->items, *name)->value = item;
        *ARRAY_PUSH(&items) = item;
    }
    Verdicts verdicts = claims_resolve(&items);
    for (size_t i = 0; i < names.count; i++) {
        const Verdict *verdict = &verdicts.verdicts.items[i];
        manifests_report(&input->manifests, map_get(&input->item_sources, names.items[i]),
                         verdict->item->problem.message ? verdict->item->problem : verdict->conflict);
    }
    return verdicts;
}

static void check_price(Input *input, const Manifest *manifest, const CostModel *model, const Price *price)
{
    const BillingItem *item = map_get(&input->items, price->item);
    if (price->problem.message || (item && item->problem.message))
        return;
    AUTO(arena_done) Arena arena = {0};
    Problem problem = {0};
    if (cost_model_resolve(model, price, item, &arena, &problem))
        return;
    if (item)
        manifests_report(&input->manifests, manifest, problem);
    else
        manifest_warn(manifest, problem.field,
                      "BillingItem %s is not among the files, so the price of %s is not checked against it",
                      price->item, price->method);
}

/* Takes the model's Contracts out of the input. */
static void check_contracts(Input *input, const Manifest *manifest, const CostModel *model)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) BillingItems items = {0};
    AUTO(array_done) Contracts contracts = {0};
    MAP_FOREACH (entry, &input->items)
        *ARRAY_PUSH(&items) = entry->value;
    MAP_FOREACH (entry, &input->contract_sources) {
        const cJSON *object = ((const Manifest *)entry->value)->object;
        if (text_equal(json_string(object, "spec.model"), model->name))
            *ARRAY_PUSH(&contracts) = contract_decode(object, model->time_zone, &arena);
    }
    const Review review = {model, &items, .first_open = month_parse("2000-01")};
    if (!model->invoicing.problem.message)
        manifests_report(&input->manifests, manifest, shares_review(&review, &arena));
    AUTO(array_done) Findings findings = contracts_review(&review, &contracts, &arena);
    ARRAY_FOREACH (finding, &findings) {
        const Manifest *source = map_remove(&input->contract_sources, finding->contract->name);
        manifests_report(&input->manifests, source, finding->problem);
        if (!model->invoicing.enabled)
            manifest_warn(source, "spec.model", "CostModel %s has no spec.invoicing, so this has no effect",
                          model->name);
        input->contracts++;
    }
}

static void check_lone_contract(Input *input, const Manifest *manifest)
{
    AUTO(arena_done) Arena arena = {0};
    const Contract *contract = contract_decode(manifest->object, "UTC", &arena);
    manifests_report(&input->manifests, manifest, contract->problem);
    if (!contract->problem.message)
        manifest_warn(manifest, "spec.model",
                      "CostModel %s is not among the files, so the Contract is not checked against it",
                      contract->model);
    input->contracts++;
}

static void check_budget(Input *input, const Manifest *manifest)
{
    const Manifest *source = map_get(&input->model_sources, json_string(manifest->object, "spec.model"));
    AUTO(cost_model_freep) CostModel *model = source ? cost_model_decode(source->object) : NULL;
    const bool sound = model && !model->problem.message;
    AUTO(arena_done) Arena arena = {0};
    const Budget *budget = budget_decode(manifest->object, sound ? model->time_zone : "UTC", &arena);
    manifests_report(&input->manifests, manifest, budget->problem);
    if (budget->problem.message)
        return;
    AUTO(cover_done) Cover cover = cover_make(budget, sound ? model : NULL, NULL, clock_now());
    manifests_report(&input->manifests, manifest, cover.problem);
    if (!model)
        manifest_warn(manifest, "spec.model",
                      "CostModel %s is not among the files, so the Budget is not checked against it", budget->model);
}

static void check_model(Input *input, const Manifest *manifest)
{
    AUTO(cost_model_freep) CostModel *model = cost_model_decode(manifest->object);
    AUTO(array_done) Problems problems = {0};
    cost_model_problems(model, &problems);
    ARRAY_FOREACH (problem, &problems)
        manifests_report(&input->manifests, manifest, *problem);
    if (model->problem.message)
        return;
    ARRAY_FOREACH (price, &model->prices)
        check_price(input, manifest, model, price);
    check_contracts(input, manifest, model);
    if (model->invoicing.enabled && !currency_is_known(model->currency))
        manifest_warn(manifest, "spec.currency", "%s is not an ISO 4217 currency; invoices get 2 decimals",
                      model->currency);
}

static int print_objects(const Verdicts *verdicts, const Placement *placement, Error *error)
{
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_FOREACH (verdict, &verdicts->verdicts)
        for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++) {
            if (!object_needed(kind, verdict) || (kind != OBJECT_RULE && !placement->slark))
                continue;
            AUTO(json_freep) cJSON *object = object_render(kind, verdict, placement);
            buffer_separate(&text, "---\n");
            yaml_print(object, &text);
        }
    return command_print(buffer_text(&text), error);
}

/* Prints the objects only if all is well, and otherwise every problem. Objects of other kinds are skipped. */
static int render_files(const Strings *paths, const Placement *placement, Error *error)
{
    AUTO(input_done) Input input = {.manifests = manifests_read(paths)};
    ARRAY_FOREACH (manifest, &input.manifests.objects)
        add_source(&input, manifest);

    AUTO(verdicts_done) Verdicts verdicts = check_items(&input);
    MAP_FOREACH (entry, &input.model_sources)
        check_model(&input, entry->value);
    MAP_FOREACH (entry, &input.contract_sources)
        check_lone_contract(&input, entry->value);
    MAP_FOREACH (entry, &input.budget_sources)
        check_budget(&input, entry->value);

    if (manifests_conclude(&input.manifests, error) < 0)
        return -1;
    if (!map_count(&input.item_sources) && !map_count(&input.model_sources) && !input.contracts &&
        !map_count(&input.budget_sources))
        return error_set(error, ERROR_INVALID, "the files hold no BillingItem, CostModel, Contract or Budget");
    return print_objects(&verdicts, placement, error);
}

int render_main(int argc, char **argv)
{
    AUTO(settings_input_done) SettingsInput input = {0};
    Strings paths;
    const Command command = {
        "render",
        "Checks BillingItems, CostModels, Contracts and Budgets, and prints the objects that the items generate.\n"
        "It needs no cluster.",
        "render -f manifests/catalog/hami.yaml -f manifests/examples/hami-costmodel.yaml",
        .flags = {FLAGS(filename_flag(&paths, true)), placement_flags(&input)},
    };
    int status;
    if (!settings_parse(&command, argc, argv, &input, &status))
        return status;

    Error error;
    return render_files(&paths, &input.settings.placement, &error) < 0 ? command_failure(&error) : EXIT_SUCCESS;
}
