/* What the CostModels in some files would have cost, beside what was billed. */
#include <stdio.h>
#include <string.h>

#include "api/contract.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/manifests.h"
#include "cli/settings_flags.h"
#include "finance/invoice/rehearsal.h"
#include "report/preview/preview.h"
#include "report/preview/print.h"

typedef struct {
    Manifests manifests;
    Map sources; /* "Kind name" to its Manifest */
    Proposal proposal;
    ContractObjects contracts;
} Input;

static void input_done(Input *input)
{
    ARRAY_FOREACH (model, &input->proposal.models)
        cost_model_free((CostModel *)*model);
    ARRAY_FOREACH (item, &input->proposal.items)
        billing_item_free((BillingItem *)*item);
    array_done(&input->proposal.models);
    array_done(&input->proposal.items);
    array_done(&input->contracts);
    map_done(&input->sources);
    manifests_done(&input->manifests);
}

/* Is it of this kind, and admitted? */
static bool admit(Input *input, Manifest *manifest, const char *kind)
{
    if (!text_equal(json_string(manifest->object, "kind"), kind))
        return false;
    const char *key =
        arena_printf(&input->manifests.arena, "%s %s", kind, json_string(manifest->object, "metadata.name"));
    return manifests_admit(&input->manifests, manifest, &input->sources, key);
}

static void add_item(Input *input, const Manifest *manifest)
{
    const BillingItem *item = *ARRAY_PUSH(&input->proposal.items) = billing_item_decode(manifest->object);
    manifests_report(&input->manifests, manifest, item->problem);
}

/* A disabled method is no mistake: its hours stay as they were billed. */
static void check_price(Input *input, const Manifest *manifest, const CostModel *model, const Price *price)
{
    const BillingItem *item = proposal_item(&input->proposal, price->item);
    if (!item || item->problem.message)
        return;
    const Method *method = billing_item_method(item, price->method);
    Problem problem;
    if ((!method || method->enabled) && !cost_model_resolve(model, price, item, &input->manifests.arena, &problem))
        manifests_report(&input->manifests, manifest, problem);
}

static void add_model(Input *input, const Manifest *manifest)
{
    const CostModel *model = *ARRAY_PUSH(&input->proposal.models) = cost_model_decode(manifest->object);
    AUTO(array_done) Problems problems = {0};
    cost_model_problems(model, &problems);
    ARRAY_FOREACH (problem, &problems)
        manifests_report(&input->manifests, manifest, *problem);
    if (problems.count)
        return;
    ARRAY_FOREACH (price, &model->prices)
        check_price(input, manifest, model, price);
}

/* Prints every problem. Objects of other kinds are skipped. */
static int read_input(const Strings *paths, Input *input, Error *error)
{
    input->manifests = manifests_read(paths);
    ARRAY_FOREACH (manifest, &input->manifests.objects)
        if (admit(input, manifest, "BillingItem"))
            add_item(input, manifest);
    ARRAY_FOREACH (manifest, &input->manifests.objects)
        if (admit(input, manifest, "CostModel"))
            add_model(input, manifest);
    ARRAY_FOREACH (manifest, &input->manifests.objects)
        if (admit(input, manifest, "Contract")) {
            *ARRAY_PUSH(&input->contracts) = manifest->object;
            manifests_report(&input->manifests, manifest,
                             contract_decode(manifest->object, "UTC", &input->manifests.arena)->problem);
        }

    if (manifests_conclude(&input->manifests, error) < 0)
        return -1;
    return input->proposal.models.count || input->contracts.count
               ? 0
               : error_set(error, ERROR_INVALID, "the files hold no CostModel and no Contract");
}

static int print_preview(const char *location, const Input *input, const ReportQuery *query, PreviewFormat format,
                         const Decimal *most_percent, Error *error)
{
    AUTO(ledger_closep) Ledger *ledger = ledger_open(location, LEDGER_READ, error);
    AUTO(rehearsal_done) Rehearsal rehearsal = {ledger, &input->proposal, .contracts = &input->contracts};
    AUTO(comparison_done) Comparison charges = {0};
    AUTO(comparison_done) Comparison invoices = {0};
    if (!ledger)
        return -1;
    if (preview_compare(ledger, &input->proposal, query, clock_now(), rehearsal_observer(&rehearsal), &charges, error) <
        0) {
        *error = rehearsal.failure.kind ? rehearsal.failure : *error;
        return -1;
    }
    if (rehearsal_finish(&rehearsal, query, &charges, &invoices, error) < 0 ||
        preview_print(&charges, &invoices, format, STANDARD_OUTPUT, error) < 0)
        return -1;
    MAP_FOREACH (warning, &charges.warnings)
        (void)fprintf(stderr, "warning: %s\n", warning->key);
    if (most_percent && comparison_check(&charges, *most_percent, error) < 0)
        return -1;
    return most_percent && comparison_check(&invoices, *most_percent, error) < 0 ? error_wrap(error, "invoices") : 0;
}

static int parse_percent(const char *text, Decimal *percent, Error *error)
{
    AUTO(buffer_done) Buffer number = {0};
    buffer_append(&number, text, strlen(text) - text_ends_with(text, "%"));
    buffer_trim(&number);
    if (decimal_parse(buffer_text(&number), AMOUNT_PLACES, percent, error) < 0 || percent->units < 0)
        return error_set(error, ERROR_INVALID,
                         "--fail-above: \"%s\" is not a percentage of 0 or more, such as 20 or 2.5", text);
    return 0;
}

int preview_main(int argc, char **argv)
{
    AUTO(input_done) Input input = {0};
    const char *location = NULL, *output = NULL;
    Strings paths = {0}, fail_above = {0}; /* a list, so that an empty value is not taken for none */
    ReportWords words = {.flags = true};
    const Command command = {
        "preview",
        "Prints what a changed CostModel or Contract would have cost over the stored usage, beside what was billed.\n"
        "It changes nothing. Give BillingItems too if their names, divisors or minimums change.",
        "preview -f costmodel.yaml --ledger ledger.db --month 2026-12 -o markdown",
        .flags = {FLAGS(
            filename_flag(&paths, true), ledger_flag(&location),
            {"month", "YYYY-MM", "One month", .text = &words.month},
            {"from", "TIME", "The first hour: a date, or RFC 3339", .text = &words.from},
            {"to", "TIME", "The end, which is not included", .text = &words.to},
            {"where", "COLUMN=VALUE", "Only these charges, as report selects them", .list = &words.where},
            {"by", "COLUMNS", "What to compare by, as report names them", "project,namespace", .text = &words.by},
            {"latest", NULL, "Use each method's last price for every hour, whatever its date",
             .toggle = &input.proposal.latest},
            {"fail-above", "PERCENT", "Exit with 1 if the total of a currency moves by more than this",
             .list = &fail_above},
            {"output", "FORMAT", "table, csv, json or markdown", "table", 'o', .text = &output})},
        .inherits = true,
    };
    AUTO(arena_done) Arena arena = {0};
    int status;
    if (!flags_parse(&command, argc, argv, &arena, &status))
        return status;

    Error error;
    PreviewFormat format = PREVIEW_TABLE;
    Decimal percent;
    AUTO(report_query_done) ReportQuery query = {0};
    if (preview_format_parse(output, &format, &error) < 0 || report_query_parse(&words, &query, &error) < 0 ||
        (fail_above.count && parse_percent(fail_above.items[fail_above.count - 1], &percent, &error) < 0))
        return usage_failure(&command, &error);
    if (read_input(&paths, &input, &error) < 0 ||
        print_preview(location, &input, &query, format, fail_above.count ? &percent : NULL, &error) < 0)
        return command_failure(&error);
    return EXIT_SUCCESS;
}
