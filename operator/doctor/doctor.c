#include "doctor/doctor.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "diagnose/rules.h"
#include "doctor/console.h"
#include "doctor/generated.h"
#include "doctor/holdings.h"
#include "doctor/overrides.h"
#include "price/terms.h"

/* A priced method that charges for devices now. */
typedef struct {
    const BillingItem *item;
    const Method *method;
    const char *cluster;
    Holdings holdings;
    const char *failure;
} Holder;

typedef struct {
    FILE *out;
    const char *only;
    Arena arena;
    Inventory inventory;
    Plan plan;
    Probes probes;
    Map readings; /* of Readings, by accepted item */
    ARRAY(Holder) holders;
    Buffer console;
    int counts[SEVERITY_BROKEN + 1];
} Doctor;

static void doctor_done(Doctor *doctor)
{
    ARRAY_FOREACH (holder, &doctor->holders)
        holdings_done(&holder->holdings);
    array_done(&doctor->holders);
    MAP_FOREACH (entry, &doctor->readings)
        array_done(entry->value);
    map_done(&doctor->readings);
    buffer_done(&doctor->console);
    probes_done(&doctor->probes);
    plan_done(&doctor->plan);
    inventory_done(&doctor->inventory);
    arena_done(&doctor->arena);
}

/* A label's value may hold anything, and must not be able to drive the terminal. */
static void print_text(const Doctor *doctor, const char *text, bool keep_lines)
{
    for (; *text; text++)
        (void)fputc((unsigned char)*text >= ' ' || (keep_lines && *text == '\n') ? *text : ' ', doctor->out);
}

static void report(Doctor *doctor, const char *link, Finding finding)
{
    static const char *const words[] = {"ok", "note", "warning", "BROKEN"};
    doctor->counts[finding.severity]++;
    (void)fprintf(doctor->out, "  %-8s %-10s ", words[finding.severity], link);
    print_text(doctor, finding.message, false);
    (void)fputc('\n', doctor->out);
}

static void report_on(Doctor *doctor, const Reading *reading, const char *link, Finding finding)
{
    finding.message = arena_printf(&doctor->arena, "%s: %s", reading->method->name, finding.message);
    report(doctor, link, finding);
}

static bool is_asked_for(const Doctor *doctor, const char *item)
{
    return !doctor->only || text_equal(doctor->only, item);
}

/* Of all items, also when one is asked for, since any of them may bill its devices. */
static void read_item(Doctor *doctor, const BillingItem *item)
{
    Readings *readings = arena_alloc(&doctor->arena, 1, sizeof *readings);
    *readings = metrics_read(&doctor->probes, &doctor->plan, item);
    map_entry(&doctor->readings, item->name)->value = readings;
    ARRAY_FOREACH (reading, readings) {
        const Method *method = reading->method;
        if (!reading->model || reading->presence != METRICS_FOUND || method_is_quota(method) ||
            method->meter.type != METER_GAUGE)
            continue;
        Holder *holder = ARRAY_PUSH(&doctor->holders);
        *holder = (Holder){item, method, .cluster = reading->cluster->name};
        holder->failure = holdings_gather(reading, &holder->holdings);
    }
}

static void check_overlaps(Doctor *doctor, const Reading *reading, const Holder *holder)
{
    ARRAY_FOREACH (other, &doctor->holders) {
        if (other->item == holder->item || !text_equal(other->cluster, holder->cluster) ||
            !units_overlap(other->method->unit.en, holder->method->unit.en))
            continue;
        const char *shared = holdings_shared(&holder->holdings, &other->holdings, &doctor->arena);
        if (!*shared)
            continue;
        const char *message =
            arena_printf(&doctor->arena, "method %s of item %s also bills %s, so it is paid for twice. Price only one",
                         other->method->name, other->item->name, shared);
        report_on(doctor, reading, "devices", (Finding){SEVERITY_BROKEN, .message = message});
    }
}

static void check_holdings(Doctor *doctor, const Reading *reading, const Holder *holder)
{
    const Inventory *inventory = &doctor->inventory;
    bool pods_here = text_equal(holder->cluster, doctor->plan.cluster_name) && map_count(&holder->holdings.pods);
    const char *failure = text_or(holder->failure, pods_here ? inventory->pods_failure : NULL);
    if (failure)
        report_on(doctor, reading, "pods",
                  (Finding){SEVERITY_WARNING, .message = arena_printf(&doctor->arena, "not checked: %s", failure)});
    else if (pods_here)
        report_on(doctor, reading, "pods", holdings_judge_pods(&holder->holdings, &inventory->pods, &doctor->arena));
    check_overlaps(doctor, reading, holder);
}

/* That of the next hour, which is the first that an edit can reach; or NULL. */
static const Tariff *tariff_of(const CostModel *model, const char *item, const char *method)
{
    const Price *price = model ? price_at(model, item, method, hour_from(clock_now())) : NULL;
    return price && !price->problem.message ? &price->tariff : NULL;
}

/* A quota does not come and go as workloads do, so a priced key that no quota has is a mistake and not a lull. */
static bool misses_quota_key(const Reading *reading)
{
    return text_equal(reading->finding.reason, "NoMatch") &&
           (method_is_quota(reading->method) || strstr(reading->expanded.usage.query, "resourcequota"));
}

static Severity usage_severity(const Reading *reading, bool item_missing)
{
    Severity found = reading->finding.severity;
    if (reading->model)
        return misses_quota_key(reading) ? SEVERITY_BROKEN : found;
    if (found <= SEVERITY_NOTE)
        return found;
    return item_missing ? SEVERITY_BROKEN : SEVERITY_WARNING;
}

static void check_reading(Doctor *doctor, const BillingItem *item, const Reading *reading, bool item_missing)
{
    Finding usage = reading->finding;
    usage.severity = usage_severity(reading, item_missing);
    report_on(doctor, reading, "usage", usage);
    if (!reading->model && usage.severity != SEVERITY_NOTE)
        report_on(doctor, reading, "price",
                  (Finding){SEVERITY_NOTE, .message = "no CostModel prices it here, so it is not billed"});
    if (reading->presence != METRICS_FOUND)
        return;

    const Tariff *tariff = tariff_of(reading->model, item->name, reading->method->name);
    Finding labels = labels_check(reading, tariff);
    if (!reading->model && labels.severity == SEVERITY_BROKEN)
        labels.severity = SEVERITY_WARNING;
    report_on(doctor, reading, "labels", labels);
    if (tariff && tariff->overrides.count)
        report_on(doctor, reading, "overrides", overrides_check(&doctor->inventory, reading, tariff));
    ARRAY_FOREACH (holder, &doctor->holders)
        if (holder->method == reading->method && text_equal(holder->cluster, reading->cluster->name))
            check_holdings(doctor, reading, holder);
}

static void check_item(Doctor *doctor, const Verdict *verdict)
{
    const BillingItem *item = verdict->item;
    (void)fprintf(doctor->out, "BillingItem %s\n", item->name);
    if (!verdict->accepted) {
        report(doctor, "spec",
               (Finding){SEVERITY_BROKEN, .message = text_or(item->problem.message, verdict->conflict.message)});
        return;
    }
    report(doctor, "objects", generated_check(&doctor->inventory, verdict, &doctor->arena));
    report(doctor, "rules", rules_check(&doctor->probes, &doctor->plan.verdicts, item));
    const Readings *readings = map_get(&doctor->readings, item->name);
    bool priced = false;
    ARRAY_FOREACH (reading, readings)
        priced |= reading->model != NULL;
    ARRAY_FOREACH (reading, readings)
        check_reading(doctor, item, reading, !priced && metrics_missing(readings));
}

static Finding judge_clusters(Doctor *doctor, const ModelPlan *planned)
{
    if (planned->metered.count)
        return (Finding){SEVERITY_OK, .message = "it is metered here"};
    AUTO(array_done) Strings names = {0};
    ARRAY_FOREACH (name, &planned->wanted_clusters)
        *ARRAY_PUSH(&names) = *name;
    /* If another model has this cluster, this one is likely another operator's. */
    return (Finding){plan_cluster(&doctor->plan, doctor->plan.cluster_name) ? SEVERITY_WARNING : SEVERITY_BROKEN,
                     .message = arena_printf(&doctor->arena,
                                             "nothing is metered here: this cluster is \"%s\", and the model has %s. "
                                             "Make --cluster-name and spec.clusters agree, or give a prometheus.url",
                                             doctor->plan.cluster_name, names_join(&names, "\"", &doctor->arena))};
}

static void check_console(Doctor *doctor, const ModelPlan *planned)
{
    const CostModel *model = planned->model;
    AUTO(buffer_done) Buffer prices = {0};
    ARRAY_FOREACH (priced, &planned->priced) {
        const Tariff *tariff = priced->method ? tariff_of(model, priced->item, priced->name) : NULL;
        if (!tariff || !is_asked_for(doctor, priced->item))
            continue;
        const BillingItem *item = verdicts_find(&doctor->plan.verdicts, priced->item)->item;
        console_print(item->display_name.en, priced->method, tariff, model->currency, &prices);
        Finding finding = console_judge(priced->method, tariff, model->currency, &doctor->arena);
        finding.message = arena_printf(&doctor->arena, "%s, %s: %s", priced->item, priced->name, finding.message);
        if (finding.severity != SEVERITY_OK)
            report(doctor, "console", finding);
    }
    if (prices.length)
        buffer_printf(&doctor->console, "\nPrices of %s to type into slark's console\n%s", model->name, prices.data);
}

static void check_model(Doctor *doctor, const ModelPlan *planned)
{
    bool concerned = !doctor->only;
    ARRAY_FOREACH (priced, &planned->priced)
        concerned |= is_asked_for(doctor, priced->item);
    if (!concerned)
        return;
    (void)fprintf(doctor->out, "CostModel %s\n", planned->model->name);
    ARRAY_FOREACH (problem, &planned->problems)
        report(doctor, "spec", (Finding){SEVERITY_BROKEN, .message = problem->message});
    if (planned->held_clusters.count && !planned->model->problem.message)
        report(doctor, "clusters", judge_clusters(doctor, planned));
    if (doctor->inventory.settings->placement.slark)
        check_console(doctor, planned);
}

static int check_request(Doctor *doctor, Error *error)
{
    AUTO(array_done) Strings names = {0};
    ARRAY_FOREACH (item, &doctor->inventory.items)
        *ARRAY_PUSH(&names) = (*item)->name;
    if (!names.count)
        return error_set(error, ERROR_NOT_FOUND, "the cluster has no BillingItem; apply one from manifests/catalog");
    if (doctor->only && !strings_contain(&names, doctor->only))
        return error_set(error, ERROR_NOT_FOUND, "there is no BillingItem \"%s\"; the cluster has %s", doctor->only,
                         names_join(&names, "", &doctor->arena));
    return 0;
}

int doctor_run(const Settings *settings, KubeClient *client, const char *only, FILE *out, Error *error)
{
    AUTO(doctor_done)
    Doctor doctor = {out, only, .inventory = {.settings = settings, .client = client},
                     .probes = {.settings = settings, .client = client, .timeout = settings->prometheus.timeout}};
    if (inventory_take(&doctor.inventory, error) < 0 || check_request(&doctor, error) < 0)
        return -1;
    doctor.plan = plan_make(&doctor.inventory.items, &doctor.inventory.models, settings->cluster_name);

    ARRAY_FOREACH (verdict, &doctor.plan.verdicts.verdicts)
        if (verdict->accepted)
            read_item(&doctor, verdict->item);
    ARRAY_FOREACH (verdict, &doctor.plan.verdicts.verdicts)
        if (is_asked_for(&doctor, verdict->item->name))
            check_item(&doctor, verdict);
    ARRAY_FOREACH (planned, &doctor.plan.models)
        check_model(&doctor, planned);

    print_text(&doctor, buffer_text(&doctor.console), true);
    int broken = doctor.counts[SEVERITY_BROKEN], warnings = doctor.counts[SEVERITY_WARNING];
    (void)fprintf(out, "\n%d broken, %d %s\n", broken, warnings, warnings == 1 ? "warning" : "warnings");
    return fflush(out) == 0 ? broken : error_errno(error, "writing the findings");
}
