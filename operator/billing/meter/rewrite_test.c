#include "billing/meter/rewrite.h"

#include "api/testing.h"
#include "slark/render/objects.h"

#define OURS "name: '" RULE_GROUP_PREFIX "gpu'"
#define THANOS OURS ", partialResponseStrategy: ABORT"

TEST(a_rule_of_ours_must_be_loaded_as_it_was_written)
{
    static const struct {
        const char *name, *group, *rule;
        bool rewritten;
    } cases[] = {
        {"as written", OURS, "query: 'sum by (pod) (raw)', labels: {}", false},
        {"a matcher more", OURS, "query: 'sum by (pod) (raw{namespace=\"a\"})'", true},
        {"a label more", OURS, "query: 'sum by (pod) (raw)', labels: {namespace: a}", true},
        {"someone else's", "name: other", "query: other", false},
        {"a server that tells no expr", OURS, "", false},
        {"external labels", THANOS, "query: 'sum by (pod) (raw)', labels: {cluster: east}", false},
        {"this cluster's", THANOS, "query: other, labels: {cluster: east}", true},
        {"another cluster's", THANOS, "query: other, labels: {cluster: west}", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep) cJSON *group = testing_yaml("{%s}", cases[i].group);
        AUTO(json_freep) cJSON *rule = testing_yaml("{%s}", cases[i].rule);
        if (rule_is_rewritten(group, rule, "sum(raw) by (pod)", "cluster=\"east\"") != cases[i].rewritten)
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
