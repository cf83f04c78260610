/* The links of a CostModel: its spec, its clusters, and its prices as slark's console takes them. */
#include "health/doctor/checkup.h"
#include "health/doctor/console.h"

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
    if (checkup->inventory.settings->placement.slark)
        check_console(checkup, planned);
}
