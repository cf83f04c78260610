#include "diagnose/rules.h"

#include "base/text.h"

/* Any item's group will do, because a record that items share is written by one of them. */
#define GROUP_PREFIX "slark.billing."

static const LoadedRule *find_rule(const RuleList *list, const char *record, bool generated)
{
    ARRAY_FOREACH (rule, &list->rules)
        if (text_equal(rule->record, record) && (text_after(rule->group, GROUP_PREFIX) != NULL) == generated)
            return rule;
    return NULL;
}

static Finding not_loaded(const char *record, const Placement *placement, Arena *arena)
{
    AUTO(buffer_done) Buffer labels = {0};
    ARRAY_FOREACH (label, &placement->rule_labels) {
        buffer_separate(&labels, ",");
        buffer_printf(&labels, "%s=%s", label->name, label->value);
    }
    return (Finding){
        SEVERITY_BROKEN, "RulesNotLoaded",
        arena_printf(arena,
                     "Prometheus has not loaded the rule for %s. A new rule takes a minute or two. After that, make "
                     "--rule-labels (now \"%s\") fit Prometheus's ruleSelector, and --rule-namespace (now %s) its "
                     "ruleNamespaceSelector; kube-prometheus-stack wants release=<its Helm release>. If they fit, "
                     "look for an expr that does not parse",
                     record, buffer_text(&labels), placement->rule_namespace)};
}

static Finding judge_record(const char *record, RuleEvidence evidence, const Placement *placement, Arena *arena)
{
    const LoadedRule *ours = find_rule(evidence.list, record, true), *rival = find_rule(evidence.list, record, false);
    if (!ours && !rival && evidence.recorded)
        return (Finding){SEVERITY_NOTE, "Recorded", "the server does not list the rules, but has their series"};
    if (evidence.list->failure)
        return (Finding){SEVERITY_WARNING, "RulesUnlisted",
                         arena_printf(arena, "no recorded series is seen, and the rules cannot be listed: %s",
                                      evidence.list->failure)};
    if (!ours)
        return not_loaded(record, placement, arena);
    if (text_equal(ours->health, "err"))
        return (Finding){SEVERITY_BROKEN, "RuleFailing",
                         arena_printf(arena, "Prometheus cannot evaluate %s: %.600s. Correct its expr in spec.rules",
                                      record, ours->error)};
    if (rival)
        return (Finding){SEVERITY_BROKEN, "DuplicateRecord",
                         arena_printf(arena,
                                      "%s is also written by rule group \"%.128s\", which can double a bill. Delete "
                                      "that rule, or rename the record",
                                      record, rival->group)};
    if (text_equal(ours->health, "unknown"))
        return (Finding){SEVERITY_WARNING, "NotYetEvaluated", "Prometheus has the rules, and has yet to evaluate them"};
    return (Finding){0};
}

Finding rules_judge(const BillingItem *item, RuleEvidence evidence, const Placement *placement, Arena *arena)
{
    Finding worst = {SEVERITY_OK, "Loaded", "Prometheus evaluates the rules"};
    ARRAY_FOREACH (record, &item->records) {
        Finding finding = judge_record(record->name, evidence, placement, arena);
        if (finding.severity > worst.severity)
            worst = finding;
    }
    return worst;
}

Finding rules_check(Probes *probes, const BillingItem *item)
{
    if (!item->records.count)
        return (Finding){SEVERITY_OK, "NoRules", "the item has no rules"};
    Probe *probe = probes_get(probes, &(Endpoint){0});
    if (probe->down)
        return (Finding){SEVERITY_WARNING, "Unreachable", probe->down};

    RuleEvidence evidence = {probe_rules(probe), false};
    AUTO(buffer_done) Buffer unlisted = {0};
    ARRAY_FOREACH (record, &item->records) {
        if (find_rule(evidence.list, record->name, true) || find_rule(evidence.list, record->name, false))
            continue;
        buffer_separate(&unlisted, " or ");
        buffer_printf(&unlisted, "count(%s)", record->name);
    }
    evidence.recorded = unlisted.length && probe_finds(probe, unlisted.data);
    return rules_judge(item, evidence, &probes->settings->placement, &probe->arena);
}
