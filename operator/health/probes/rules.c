#include "health/probes/rules.h"

#include "api/conditions.h"
#include "base/text.h"
#include "slark/render/objects.h"

#define SLOWER "Without the rules, each hour is worked out from the exporter's own series: the same bill, but slower"

/* The item in whose rule the record belongs: this one, unless it shares the record with another that writes it. */
static const char *writer_of(const Verdicts *verdicts, const BillingItem *item, const char *record)
{
    ARRAY_FOREACH (verdict, &verdicts->verdicts)
        ARRAY_FOREACH (claim, &verdict->claims.records)
            if (claim->written && text_equal(claim->name, record))
                return verdict->item->name;
    return item->name;
}

typedef struct {
    const LoadedRule *ours, *rival; /* in the writer's group, and in any other; or NULL */
} Listing;

static Listing find_rules(RuleEvidence evidence, const BillingItem *item, const char *record)
{
    const char *writer = writer_of(evidence.verdicts, item, record);
    Listing listing = {0};
    ARRAY_FOREACH (rule, &evidence.list->rules) {
        if (!text_equal(rule->record, record))
            continue;
        const LoadedRule **slot =
            text_equal(text_after(rule->group, RULE_GROUP_PREFIX), writer) ? &listing.ours : &listing.rival;
        *slot = *slot && !rule->rewritten_to ? *slot : rule;
    }
    return listing;
}

static Finding not_loaded(const BillingItem *item, const char *record, const LoadedRule *rival, RuleEvidence evidence,
                          const Settings *settings, Arena *arena)
{
    AUTO(json_freep) cJSON *json = object_labels(OBJECT_RULE, item, &settings->placement);
    const Pairs labels = json_to_pairs(json, arena);
    const char *instead = rival ? arena_printf(arena, ", only one of that name in group \"%.128s\"", rival->group) : "";
    const char *never = evidence.list->rules.count
                            ? ""
                            : ". If this server runs no rules, and slark needs none, set spec.rules.optional";
    return (Finding){SEVERITY_BROKEN, REASON_RULES_NOT_LOADED,
                     arena_printf(arena, "Prometheus has not loaded the rule for %s%s. %s. " SLOWER "%s", record,
                                  instead, selection_advice(&evidence.selection, &labels, settings, arena), never)};
}

static Finding judge_record(const BillingItem *item, const char *record, RuleEvidence evidence,
                            const Settings *settings, Arena *arena)
{
    Listing listing = find_rules(evidence, item, record);
    const LoadedRule *ours = listing.ours, *rival = listing.rival;
    /* A dormant record would have no series even if it were loaded, so it can only be judged by the others. */
    if (!ours && !rival &&
        (strings_contain(&evidence.recorded, record) ||
         (evidence.recorded.count && strings_contain(&evidence.dormant, record))))
        return (Finding){SEVERITY_NOTE, REASON_RECORDED, "the server does not list the rules, but has their series"};
    if (!ours && !rival && item->rules_optional)
        return (Finding){SEVERITY_NOTE, REASON_NOT_NEEDED,
                         "the rules are not seen to run, which spec.rules.optional allows. " SLOWER};
    if (!ours && evidence.no_crd && !item->rules_optional)
        return (Finding){SEVERITY_BROKEN, REASON_MISSING_CRD,
                         "the PrometheusRule CRD is not installed, so no rule is written. " SLOWER
                         ". To accept that, set spec.rules.optional"};
    if (!ours && !rival && evidence.failure)
        return (Finding){SEVERITY_WARNING, REASON_RULES_UNLISTED,
                         arena_printf(arena, "no rule for %s is listed, and asking for recorded series fails: %s",
                                      record, evidence.failure)};
    if (evidence.list->failure)
        return (Finding){SEVERITY_WARNING, REASON_RULES_UNLISTED,
                         arena_printf(arena, "no series of %s is seen, and the rules cannot be listed: %s. " SLOWER,
                                      record, evidence.list->failure)};
    if (!ours)
        return not_loaded(item, record, rival, evidence, settings, arena);
    if (ours->rewritten_to)
        return (Finding){
            SEVERITY_BROKEN, REASON_RULE_REWRITTEN,
            arena_printf(arena,
                         "Prometheus has loaded %s as %s, so hours are measured from the exporter's own "
                         "series, and slark's figures may be wrong. An edit takes a minute or two to load. "
                         "If Prometheus has an enforcedNamespaceLabel, add {resource: prometheusrules, "
                         "namespace: %s} to its excludedFromEnforcement",
                         record, ours->rewritten_to, settings->placement.rule_namespace)};
    if (text_equal(ours->health, "err"))
        return (Finding){SEVERITY_BROKEN, REASON_RULE_FAILING,
                         arena_printf(arena, "Prometheus cannot evaluate %s: %.600s. Correct its expr in spec.rules",
                                      record, ours->error)};
    if (rival)
        return (Finding){SEVERITY_BROKEN, REASON_DUPLICATE_RECORD,
                         arena_printf(arena,
                                      "%s is also written by rule group \"%.128s\", which can double a bill. Delete "
                                      "that rule, or rename the record",
                                      record, rival->group)};
    if (text_equal(ours->health, "unknown"))
        return (Finding){SEVERITY_WARNING, REASON_NOT_YET_EVALUATED,
                         "Prometheus has the rules, and has yet to evaluate them"};
    return (Finding){0};
}

Finding rules_judge(const BillingItem *item, RuleEvidence evidence, const Settings *settings, Arena *arena)
{
    Finding worst = {SEVERITY_OK, REASON_LOADED, "Prometheus evaluates the rules"};
    ARRAY_FOREACH (record, &item->records) {
        Finding finding = judge_record(item, record->name, evidence, settings, arena);
        if (finding.severity > worst.severity)
            worst = finding;
    }
    return worst;
}

static Selection read_selection(const Probes *probes, Probe *probe)
{
    if (!probe->selection) {
        probe->selection = arena_alloc(&probe->arena, 1, sizeof *probe->selection);
        *probe->selection =
            loaders_read(probes->client, probes->settings->placement.rule_namespace, probes->pause, &probe->arena);
    }
    return *probe->selection;
}

Finding rules_check(Probes *probes, const Plan *plan, const BillingItem *item, bool no_crd)
{
    if (!item->records.count)
        return (Finding){SEVERITY_OK, REASON_NO_RULES, "the item has no rules"};
    Probe *probe = probes_get(probes, &(Endpoint){0});
    if (probe->down)
        return (Finding){SEVERITY_WARNING, REASON_UNREACHABLE, probe->down};

    RuleEvidence evidence = {.list = probe_rules(probe, &plan->records), .verdicts = &plan->verdicts, .no_crd = no_crd};
    AUTO(array_done) Strings unlisted = {0};
    ARRAY_FOREACH (record, &item->records) {
        Listing listing = find_rules(evidence, item, record->name);
        if (!listing.ours && !listing.rival)
            *ARRAY_PUSH(&unlisted) = record->name;
    }
    evidence.recorded = probe_present(probe, &unlisted, &evidence.failure);
    AUTO(array_done) Strings dormant = {0};
    ARRAY_FOREACH (name, &unlisted) {
        if (!evidence.recorded.count || strings_contain(&evidence.recorded, *name))
            continue;
        if (!probe_finds(probe, pairs_get(&item->records, *name), &evidence.failure) && !evidence.failure)
            *ARRAY_PUSH(&dormant) = *name;
    }
    evidence.dormant = dormant;
    Finding finding = rules_judge(item, evidence, probes->settings, &probe->arena);
    if (!text_equal(finding.reason, REASON_RULES_NOT_LOADED))
        return finding;
    evidence.selection = read_selection(probes, probe);
    return rules_judge(item, evidence, probes->settings, &probe->arena);
}
