#include "billing/meter/rewrite.h"

#include "base/text.h"
#include "prom/compare.h"
#include "prom/selectors.h"
#include "slark/render/objects.h"

static bool is_of_another_cluster(const cJSON *rule, const char *selector)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Matchers matchers = {0};
    matchers_scan(selector, &arena, &matchers);
    ARRAY_FOREACH (matcher, &matchers) {
        const char *value = json_entry(rule, "labels", matcher->label);
        if (value && text_equal(matcher->comparison, "=") && !text_equal(value, matcher->value))
            return true;
    }
    return false;
}

static bool has_matcher(const char *query, const cJSON *label)
{
    AUTO(arena_done) Arena arena = {0};
    Selectors selectors = selectors_of(query, &arena);
    ARRAY_FOREACH (selector, &selectors)
        ARRAY_FOREACH (matcher, &selector->matchers)
            if (text_equal(matcher->label, label->string) && text_equal(matcher->comparison, "=") &&
                text_equal(matcher->value, cJSON_GetStringValue(label)))
                return true;
    return false;
}

Rewrite rule_rewrite(const cJSON *group, const cJSON *rule, const char *expression, const char *selector)
{
    const char *loaded = json_string(rule, "query");
    /* We write no labels. Thanos and vmalert, known by these members, list external labels as each rule's own. */
    bool external = json_member(group, "partialResponseStrategy") || json_member(group, "concurrency");
    if (!text_after(json_string(group, "name"), RULE_GROUP_PREFIX) || !*loaded ||
        (external && is_of_another_cluster(rule, selector)))
        return RULE_AS_WRITTEN;
    const cJSON *labels = json_member(rule, "labels");
    bool alike = promql_alike(expression, loaded);
    JSON_FOREACH (label, labels)
        if (!alike && has_matcher(loaded, label) && !has_matcher(expression, label))
            return RULE_ENFORCED;
    return alike && (external || !json_first(labels)) ? RULE_AS_WRITTEN : RULE_DIFFERS;
}
