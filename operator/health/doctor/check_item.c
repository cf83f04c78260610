/* The links of a BillingItem: its objects and rules, then each method's usage, windows, cards, capacity, labels,
 * overrides and pods. */
#include <string.h>

#include "api/conditions.h"
#include "base/text.h"
#include "health/doctor/cards.h"
#include "health/doctor/checkup.h"
#include "health/doctor/extras.h"
#include "health/doctor/generated.h"
#include "health/doctor/overrides.h"
#include "health/doctor/windows.h"
#include "health/probes/rules.h"

static void report_on(Checkup *checkup, const Reading *reading, const char *link, Finding finding)
{
    finding = checkup_locate(checkup, reading->cluster, finding);
    finding.message = arena_printf(&checkup->arena, "%s: %s", reading->method->name, finding.message);
    checkup_report(checkup, link, finding);
}

void item_read(Checkup *checkup, const BillingItem *item)
{
    Readings *readings = arena_alloc(&checkup->arena, 1, sizeof *readings);
    *readings = metrics_read(&checkup->probes, &checkup->plan, item);
    map_entry(&checkup->readings, item->name)->value = readings;
    ARRAY_FOREACH (reading, readings) {
        const Method *method = reading->method;
        if (!reading->model || reading->presence != METRICS_FOUND || method_is_quota(method) ||
            method->meter.type != METER_GAUGE)
            continue;
        const Tariff *tariff = next_tariff(reading->model, item->name, method->name);
        Holder *holder = ARRAY_PUSH(&checkup->holders);
        *holder = (Holder){item, method, .cluster = reading->cluster->name, .free = tariff && tariff_is_free(tariff)};
        holder->failure = holdings_gather(reading, &holder->holdings);
    }
}

static void check_overlaps(Checkup *checkup, const Reading *reading, const Holder *holder)
{
    ARRAY_FOREACH (other, &checkup->holders) {
        if (other->item == holder->item || holder->free || other->free ||
            !text_equal(other->cluster, holder->cluster) ||
            !units_overlap(other->method->unit.en, holder->method->unit.en))
            continue;
        const char *shared = holdings_shared(&holder->holdings, &other->holdings, &checkup->arena);
        if (!*shared)
            continue;
        const char *message =
            arena_printf(&checkup->arena, "method %s of item %s also bills %s, so it is paid for twice. Price only one",
                         other->method->name, other->item->name, shared);
        report_on(checkup, reading, "devices", (Finding){SEVERITY_BROKEN, .message = message});
    }
}

static void check_holdings(Checkup *checkup, const Reading *reading, const Holder *holder)
{
    const Inventory *inventory = &checkup->inventory;
    bool pods_here = text_equal(holder->cluster, checkup->plan.cluster_name) && map_count(&holder->holdings.pods);
    const char *failure = text_or(holder->failure, pods_here ? inventory->pods_failure : NULL);
    if (failure)
        report_on(checkup, reading, "pods", finding_unchecked(failure, &checkup->arena));
    else if (pods_here)
        report_on(checkup, reading, "pods", holdings_judge_pods(&holder->holdings, &inventory->pods, &checkup->arena));
    check_overlaps(checkup, reading, holder);
}

/* Also where the metrics are Missing, as they are between two samples that a window does not span. */
static void check_windows(Checkup *checkup, const BillingItem *item, const Reading *reading)
{
    AUTO(array_done) Windows windows = {0};
    const char *failure = windows_gather(reading, &checkup->plan.records, &windows);
    const Pairs *parameters = map_get(&checkup->inventory.parameters, item->name);
    if (failure && reading->presence != METRICS_MISSING)
        report_on(checkup, reading, "windows", finding_unchecked(failure, &checkup->arena));
    else if (!failure && windows.count)
        report_on(checkup, reading, "windows",
                  windows_judge(&windows, parameters, item->bridge, reading->model != NULL, &checkup->arena));
}

/* Also where the method is Idle, as it is while no card names a pod. */
static void check_cards(Checkup *checkup, const BillingItem *item, const Reading *reading)
{
    CardKinds kinds = card_kinds_of(reading->expanded.usage.query, &checkup->arena);
    if (!kinds.whole && !kinds.instances)
        return;
    AUTO(map_done) Map billed = {0};
    ARRAY_FOREACH (holder, &checkup->holders)
        if (text_equal(holder->cluster, reading->cluster->name))
            MAP_FOREACH (device, &holder->holdings.allotted)
                map_entry(&billed, device->key);
    AUTO(cards_done) Cards cards = {0};
    const char *failure = cards_gather(reading, map_get(&checkup->inventory.parameters, item->name), &cards);
    if (failure && reading->presence != METRICS_MISSING)
        report_on(checkup, reading, "cards", finding_unchecked(failure, &checkup->arena));
    else if (!failure && cards.busy.count)
        report_on(checkup, reading, "cards", cards_judge(&cards, kinds, &billed, &checkup->arena));
}

/* A quota does not come and go as workloads do, so a priced key that no quota has is a mistake and not a lull. */
static bool misses_quota_key(const Reading *reading)
{
    return text_equal(reading->finding.reason, REASON_NO_MATCH) &&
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

static void check_reading(Checkup *checkup, const BillingItem *item, const Reading *reading, bool item_missing)
{
    Finding usage = reading->finding;
    usage.severity = usage_severity(reading, item_missing);
    report_on(checkup, reading, "usage", usage);
    if (!reading->model && usage.severity != SEVERITY_NOTE)
        report_on(checkup, reading, "price",
                  (Finding){SEVERITY_NOTE, .message = "no CostModel prices it here, so it is not billed"});
    check_windows(checkup, item, reading);
    check_cards(checkup, item, reading);
    const Price *price = next_price(reading->model, item->name, reading->method->name);
    if (reading->presence != METRICS_MISSING && price && price->idle && *reading->live.capacity.query)
        report_on(checkup, reading, "capacity", capacity_check(reading));
    if (reading->presence != METRICS_FOUND)
        return;

    if (price && price->efficiency && *reading->live.used)
        report_on(checkup, reading, "used", used_check(reading));
    const Tariff *tariff = price ? &price->tariff : NULL;
    Finding labels = labels_check(reading, tariff);
    if (!reading->model && labels.severity == SEVERITY_BROKEN)
        labels.severity = SEVERITY_WARNING;
    report_on(checkup, reading, "labels", labels);
    if (tariff && tariff->overrides.count)
        report_on(checkup, reading, "overrides",
                  overrides_check(&checkup->inventory, &checkup->listings, reading, price));
    ARRAY_FOREACH (holder, &checkup->holders)
        if (holder->method == reading->method && text_equal(holder->cluster, reading->cluster->name))
            check_holdings(checkup, reading, holder);
}

void item_check(Checkup *checkup, const Verdict *verdict)
{
    const BillingItem *item = verdict->item;
    (void)fprintf(checkup->out, "BillingItem %s\n", item->name);
    if (!verdict->accepted) {
        checkup_report(
            checkup, "spec",
            (Finding){SEVERITY_BROKEN, .message = text_or(item->problem.message, verdict->conflict.message)});
        return;
    }
    checkup_report(checkup, "objects", generated_check(&checkup->inventory, verdict, &checkup->arena));
    checkup_report(checkup, "rules",
                   rules_check(&checkup->probes, &checkup->plan, item, checkup->inventory.no_rule_crd));
    const Readings *readings = map_get(&checkup->readings, item->name);
    bool priced = false;
    ARRAY_FOREACH (reading, readings)
        priced |= reading->model != NULL;
    ARRAY_FOREACH (reading, readings)
        check_reading(checkup, item, reading, !priced && metrics_missing(readings));
}
