/* The links of a CostModel: its spec, its clusters, its dimensions, and its prices as slark's console takes them. */
#include "base/text.h"
#include "billing/attribute/describe.h"
#include "billing/attribute/dimensions.h"
#include "health/doctor/allowlist.h"
#include "health/doctor/checkup.h"
#include "health/doctor/console.h"
#include "health/doctor/dimensions.h"

static Finding judge_clusters(Checkup *checkup, const ModelPlan *planned)
{
    if (planned->metered.count)
        return (Finding){SEVERITY_OK, .message = "it is metered here"};
    AUTO(array_done) Strings names = {0};
    ARRAY_FOREACH (name, &planned->wanted_clusters)
        *ARRAY_PUSH(&names) = *name;
    /* If another model has this cluster, this one is likely another operator's. */
    return (Finding){plan_cluster(&checkup->plan, checkup->plan.cluster_name) ? SEVERITY_WARNING : SEVERITY_BROKEN,
                     .message = arena_printf(&checkup->arena,
                                             "nothing is metered here: this cluster is \"%s\", and the model has %s. "
                                             "Make --cluster-name and spec.clusters agree, or give a prometheus.url",
                                             checkup->plan.cluster_name, names_join(&names, "\"", &checkup->arena))};
}

static void check_console(Checkup *checkup, const ModelPlan *planned)
{
    const CostModel *model = planned->model;
    AUTO(buffer_done) Buffer prices = {0};
    ARRAY_FOREACH (priced, &planned->priced) {
        const Tariff *tariff = priced->method ? next_tariff(model, priced->item, priced->name) : NULL;
        if (!tariff || !checkup_covers(checkup, priced->item))
            continue;
        const BillingItem *item = verdicts_find(&checkup->plan.verdicts, priced->item)->item;
        if (item->without_slark)
            continue;
        console_print(item->display_name.en, priced->method, tariff, model->currency, &prices);
        Finding finding = console_judge(priced->method, tariff, model->currency, &checkup->arena);
        finding.message = arena_printf(&checkup->arena, "%s, %s: %s", priced->item, priced->name, finding.message);
        if (finding.severity != SEVERITY_OK)
            checkup_report(checkup, "console", finding);
    }
    if (prices.length)
        buffer_printf(&checkup->console, "\nPrices of %s to type into slark's console\n%s", model->name, prices.data);
}

static void check_allowlist(Checkup *checkup, const Dimensions *dimensions, const Cluster *cluster, SourceKind kind)
{
    AUTO(array_done) Strings keys = {0};
    dimensions_keys(dimensions, kind, &keys);
    Probe *probe = probes_get(&checkup->probes, &cluster->prometheus);
    if (!keys.count || probe->down)
        return;
    AUTO(listing_loan_done) ListingLoan loan = census_loan(&checkup->listings, probe, cluster);
    const Listing *listing = listing_borrow(&loan, listing_of_source(kind), &keys);
    checkup_report(checkup, "allowlist", checkup_locate(checkup, cluster, allowlist_judge(listing, &checkup->arena)));
}

/* Of every item, also where only one was asked for: a dimension is the whole model's. */
static void survey_cluster(Checkup *checkup, const ModelPlan *planned, const Cluster *cluster, Survey *survey)
{
    ARRAY_FOREACH (priced, &planned->priced) {
        const Price *price = priced->method ? next_price(planned->model, priced->item, priced->name) : NULL;
        const Readings *readings = map_get(&checkup->readings, priced->item);
        if (!price || !readings)
            continue;
        ARRAY_FOREACH (reading, readings) {
            if (reading->method != priced->method || reading->cluster != cluster)
                continue;
            AUTO(census_done) Census census = {0};
            survey->failure = text_or(survey->failure, reading->probe->down);
            if (reading->presence != METRICS_MISSING)
                survey->failure = text_or(
                    survey->failure, census_take(&checkup->inventory, &checkup->listings, reading, price, &census));
            survey_add(survey, priced->item, priced->method, &census.usage);
        }
    }
}

static void check_dimensions(Checkup *checkup, const ModelPlan *planned, const Cluster *cluster)
{
    const Dimensions *dimensions = &planned->model->dimensions;
    AUTO(survey_done) Survey survey = {.dimensions = dimensions};
    survey_cluster(checkup, planned, cluster, &survey);
    bool remote = !text_equal(cluster->name, checkup->plan.cluster_name);
    for (SourceKind kind = SOURCE_VALUE + 1; kind < SOURCE_KINDS; kind++)
        if (source_reads_namespace(kind) ? remote : survey.served[kind])
            check_allowlist(checkup, dimensions, cluster, kind);
    for (size_t i = 0; i < dimensions->count; i++)
        checkup_report(checkup, "dimensions",
                       checkup_locate(checkup, cluster, survey_judge(&survey, i, &checkup->arena)));
}

void model_check(Checkup *checkup, const ModelPlan *planned)
{
    bool concerned = !checkup->only;
    ARRAY_FOREACH (priced, &planned->priced)
        concerned |= checkup_covers(checkup, priced->item);
    if (!concerned)
        return;
    (void)fprintf(checkup->out, "CostModel %s\n", planned->model->name);
    ARRAY_FOREACH (problem, &planned->problems)
        checkup_report(checkup, "spec", (Finding){SEVERITY_BROKEN, .message = problem->message});
    if (planned->held_clusters.count && !planned->model->problem.message)
        checkup_report(checkup, "clusters", judge_clusters(checkup, planned));
    if (planned->model->dimensions.count)
        ARRAY_FOREACH (cluster, &planned->metered)
            check_dimensions(checkup, planned, cluster);
    if (checkup->inventory.settings->placement.slark)
        check_console(checkup, planned);
}
