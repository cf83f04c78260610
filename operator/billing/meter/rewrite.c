#include "billing/meter/rewrite.h"

#include "base/text.h"
#include "prom/compare.h"
#include "prom/matchers.h"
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

bool rule_is_rewritten(const cJSON *group, const cJSON *rule, const char *expression, const char *selector)
{
    if (!text_after(json_string(group, "name"), RULE_GROUP_PREFIX) || !*json_string(rule, "query"))
        return false;
    /* We write no labels. Thanos, which alone has this member, lists a server's external labels as its rules' own. */
    bool external = json_member(group, "partialResponseStrategy");
    if (external && is_of_another_cluster(rule, selector))
        return false;
    return (!external && json_first(json_member(rule, "labels"))) ||
           !promql_alike(expression, json_string(rule, "query"));
}
