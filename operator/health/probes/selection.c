#include "health/probes/selection.h"

#include <string.h>

#include "base/text.h"

enum { LOADERS_DESCRIBED = 3 };

static LabelSelector decode_selector(const cJSON *json, Arena *arena)
{
    const Pairs labels = json_to_pairs(json_member(json, "matchLabels"), arena);
    const cJSON *expressions = json_member(json, "matchExpressions");
    LabelSelector selector = {.given = cJSON_IsObject(json)};
    Requirement *next = selector.requirements.items =
        arena_alloc(arena, labels.count + (size_t)cJSON_GetArraySize(expressions), sizeof *next);
    ARRAY_FOREACH (label, &labels)
        *next++ = (Requirement){label->name, .values = {.items = &label->value, .count = 1}};
    JSON_FOREACH (expression, expressions) {
        const char *comparison = json_string(expression, "operator");
        *next++ = (Requirement){arena_strdup(arena, json_string(expression, "key")),
                                json_to_strings(json_member(expression, "values"), arena),
                                text_equal(comparison, "NotIn") || text_equal(comparison, "DoesNotExist")};
    }
    selector.requirements.count = (size_t)(next - selector.requirements.items);
    return selector;
}

RuleLoader rule_loader_decode(const cJSON *object, Arena *arena)
{
    RuleLoader loader = {.namespace = arena_strdup(arena, json_string(object, "metadata.namespace"))};
    loader.name = arena_strdup(arena, json_string(object, "metadata.name"));
    loader.rules = decode_selector(json_get(object, "spec.ruleSelector"), arena);
    loader.namespaces = decode_selector(json_get(object, "spec.ruleNamespaceSelector"), arena);
    return loader;
}

/* Does every requirement on the key hold? A NULL `value` is no such label. */
static bool admits(const LabelSelector *selector, const char *key, const char *value)
{
    ARRAY_FOREACH (requirement, &selector->requirements) {
        bool met = value && (!requirement->values.count || strings_contain(&requirement->values, value));
        if (text_equal(requirement->key, key) && met == requirement->negated)
            return false;
    }
    return true;
}

static bool selects(const LabelSelector *selector, const Pairs *labels)
{
    ARRAY_FOREACH (requirement, &selector->requirements)
        if (!admits(selector, requirement->key, pairs_get(labels, requirement->key)))
            return false;
    return true;
}

/* As kubectl takes it. */
static const char *selector_text(const LabelSelector *selector, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_FOREACH (requirement, &selector->requirements) {
        const Strings *values = &requirement->values;
        const char *negation = requirement->negated ? "!" : "";
        buffer_separate(&text, ",");
        if (!values->count) {
            buffer_printf(&text, "%s%s", negation, requirement->key);
        } else if (values->count == 1) {
            buffer_printf(&text, "%s%s=%s", requirement->key, negation, values->items[0]);
        } else {
            buffer_printf(&text, "%s %s (", requirement->key, requirement->negated ? "notin" : "in");
            ARRAY_FOREACH (value, values)
                buffer_printf(&text, "%s%c", *value, value + 1 < values->items + values->count ? ',' : ')');
        }
    }
    return arena_printf(arena, "%.300s", buffer_text(&text));
}

static const char *labels_text(const Pairs *labels, Arena *arena)
{
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_FOREACH (label, labels) {
        buffer_separate(&text, ",");
        buffer_printf(&text, "%s=%s", label->name, label->value);
    }
    return arena_strdup(arena, buffer_text(&text));
}

static const char *admitted_value(const LabelSelector *selector, const Requirement *requirement)
{
    ARRAY_FOREACH (value, &requirement->values)
        if (admits(selector, requirement->key, *value))
            return *value;
    return requirement->values.count ? NULL : "true";
}

/* The value of --rule-labels with which the selector would take the rule, or NULL if there is none to offer. */
static const char *fitting_flag(const LabelSelector *selector, const Pairs *labels, const Pairs *flag, Arena *arena)
{
    AUTO(array_done) Pairs fitting = {0};
    ARRAY_FOREACH (requirement, &selector->requirements) {
        const char *key = requirement->key, *value = pairs_get(labels, key);
        bool admitted = admits(selector, key, value);
        if (requirement->negated || pairs_get(&fitting, key) || (admitted && !pairs_get(flag, key)))
            continue;
        value = admitted ? value : admitted_value(selector, requirement);
        if (value)
            *ARRAY_PUSH(&fitting) = (Pair){key, value};
    }
    const char *text = labels_text(&fitting, arena);
    ARRAY_FOREACH (label, labels)
        if (!pairs_get(flag, label->name) && !pairs_get(&fitting, label->name))
            *ARRAY_PUSH(&fitting) = *label;
    return *text && selects(selector, &fitting) ? text : NULL;
}

static const char *describe(const RuleLoader *loader, const Selection *selection, const Pairs *labels,
                            const Placement *placement, Arena *arena)
{
    if (!loader->rules.given)
        return "has no ruleSelector, and so loads no rule: give it one";
    AUTO(buffer_done) Buffer text = {0};
    if (!selects(&loader->rules, labels)) {
        const char *flag = fitting_flag(&loader->rules, labels, &placement->rule_labels, arena);
        buffer_printf(&text, "has the ruleSelector %s: ", selector_text(&loader->rules, arena));
        if (flag)
            buffer_printf(&text, "set --rule-labels (the chart's rules.labels) to %.300s; it is now \"%s\"", flag,
                          labels_text(&placement->rule_labels, arena));
        else
            buffer_printf(&text, "change it or --rule-labels, as the rule has %s", labels_text(labels, arena));
    }
    if (loader->namespaces.given ? !selects(&loader->namespaces, &selection->namespace_labels)
                                 : !text_equal(loader->namespace, placement->rule_namespace)) {
        buffer_separate(&text, ". It ");
        if (loader->namespaces.given)
            buffer_printf(&text,
                          "has the ruleNamespaceSelector %s: label namespace %s so, or change --rule-namespace (the "
                          "chart's rules.namespace)",
                          selector_text(&loader->namespaces, arena), placement->rule_namespace);
        else
            buffer_printf(
                &text,
                "has no ruleNamespaceSelector: set --rule-namespace (the chart's rules.namespace) to %s; it is now %s",
                loader->namespace, placement->rule_namespace);
    }
    return text.length ? arena_strdup(arena, text.data)
                       : "selects it, and takes a minute or two to load a new rule. After that, check that "
                         "--prometheus-url is that server, and look for an expr that does not parse";
}

static const char *general_advice(const Selection *selection, const Placement *placement, Arena *arena)
{
    return arena_printf(arena,
                        "A new rule takes a minute or two. After that, make --rule-labels (now \"%s\") fit "
                        "Prometheus's ruleSelector, and --rule-namespace (now %s) its ruleNamespaceSelector; "
                        "kube-prometheus-stack wants release=<its Helm release>%s. If they fit, look for an expr that "
                        "does not parse",
                        labels_text(&placement->rule_labels, arena), placement->rule_namespace,
                        selection->forbidden ? ". With the right to list Prometheus objects (the chart's "
                                               "rules.readSelectors), this message names the labels"
                                             : "");
}

/* A Service's name is followed by its namespace. */
static bool is_in_url(const RuleLoader *loader, const char *url)
{
    const char *dot = strchr(text_or(url, ""), '.'), *rest = dot ? text_after(dot + 1, loader->namespace) : NULL;
    return rest && strchr(".:/", *rest);
}

const char *selection_advice(const Selection *selection, const Pairs *labels, const Settings *settings, Arena *arena)
{
    bool located = false;
    ARRAY_FOREACH (loader, &selection->loaders)
        located |= is_in_url(loader, settings->prometheus.url);
    AUTO(buffer_done) Buffer text = {0};
    size_t described = 0;
    ARRAY_FOREACH (loader, &selection->loaders) {
        if (located && !is_in_url(loader, settings->prometheus.url))
            continue;
        if (described++ == LOADERS_DESCRIBED) {
            buffer_add(&text, ". There are more Prometheus objects");
            break;
        }
        buffer_separate(&text, ". ");
        buffer_printf(&text, "Prometheus %s/%s %s", loader->namespace, loader->name,
                      describe(loader, selection, labels, &settings->placement, arena));
    }
    return described ? arena_strdup(arena, text.data) : general_advice(selection, &settings->placement, arena);
}
