#include "billing/meter/rewrite.h"

#include "api/testing.h"
#include "slark/render/objects.h"

#define OURS "name: '" RULE_GROUP_PREFIX "gpu'"
#define THANOS OURS ", partialResponseStrategy: ABORT"

TEST(a_rule_of_ours_must_be_loaded_as_it_was_written)
{
    static const struct {
        const char *name, *group, *rule;
        Rewrite rewritten;
    } cases[] = {
        {"as written", OURS, "query: 'sum by (pod) (raw)', labels: {}", RULE_AS_WRITTEN},
        {"a matcher more", OURS, "query: 'sum by (pod) (raw{namespace=\"a\"})'", RULE_DIFFERS},
        {"a label more", OURS, "query: 'sum by (pod) (raw)', labels: {namespace: a}", RULE_DIFFERS},
        {"both", OURS, "query: 'sum by (pod) (raw{namespace=\"a\"})', labels: {namespace: a}", RULE_ENFORCED},
        {"vmalert's external labels", OURS ", concurrency: 1", "query: 'sum(raw) by (pod)', labels: {site: a}",
         RULE_AS_WRITTEN},
        {"someone else's", "name: other", "query: other", RULE_AS_WRITTEN},
        {"a server that tells no expr", OURS, "", RULE_AS_WRITTEN},
        {"external labels", THANOS, "query: 'sum by (pod) (raw)', labels: {cluster: east}", RULE_AS_WRITTEN},
        {"this cluster's", THANOS, "query: other, labels: {cluster: east}", RULE_DIFFERS},
        {"another cluster's", THANOS, "query: other, labels: {cluster: west}", RULE_AS_WRITTEN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep) cJSON *group = testing_yaml("{%s}", cases[i].group);
        AUTO(json_freep) cJSON *rule = testing_yaml("{%s}", cases[i].rule);
        if (rule_rewrite(group, rule, "sum(raw) by (pod)", "cluster=\"east\"") != cases[i].rewritten)
            fail_msg("%s", cases[i].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_of_ours_must_be_loaded_as_it_was_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
