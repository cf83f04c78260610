#include "health/probes/selection.h"

#include "base/testing.h"
#include "yaml/yaml.h"

#define PROMETHEUS(namespace, spec) "--- {metadata: {namespace: " namespace ", name: p}, spec: {" spec "}}\n"
#define ANYWHERE(selector) PROMETHEUS("watch", "ruleNamespaceSelector: {}, ruleSelector: {" selector "}")
#define WANTING(release) "ruleNamespaceSelector: {}, ruleSelector: {matchLabels: {release: " release "}}"

static const char *advice_on(const char *objects, bool forbidden, Arena *arena)
{
    Pair labels[] = {{"team", "ops"}, {"tier", "low"}, {"item", "cards"}};
    const Settings settings = {.placement = {.rule_namespace = "rules", .rule_labels = {labels, 2, 0}},
                               .prometheus.url = "http://operated.watch:9090"};
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_ok(yaml_read("f", objects, strlen(objects), &documents, &error), &error);
    Selection selection = {.namespace_labels = {&(Pair){"scraped", "yes"}, 1, 0}, .forbidden = forbidden};
    ARRAY_FOREACH (document, &documents)
        *ARRAY_PUSH(&selection.loaders) = rule_loader_decode(document->root, arena);
    const char *advice = selection_advice(&selection, &(Pairs){labels, 3, 0}, &settings, arena);
    array_done(&selection.loaders);
    return advice;
}

TEST(the_advice_names_what_to_set)
{
    static const char *const cases[][2] = {
        {"", "(now \"team=ops,tier=low\") fit"},
        {ANYWHERE(""), "watch/p selects it"},
        {ANYWHERE("matchLabels: {team: ops, item: cards}"), "selects it"},
        {ANYWHERE("matchExpressions: [{key: x, operator: NotIn, values: [a]}, {key: y, operator: DoesNotExist}]"),
         "selects it"},
        {ANYWHERE("matchLabels: {release: stack}"), "ruleSelector release=stack: set --rule-labels (the chart's "
                                                    "rules.labels) to release=stack; it is now \"team=ops,tier=low\""},
        {ANYWHERE("matchLabels: {team: ops, item: cards, a: ''}"), ") to a=,team=ops;"},
        {ANYWHERE("matchExpressions: [{key: team, operator: In, values: [a, ops]}, {key: x, operator: Exists}]"),
         "ruleSelector team in (a,ops),x: set --rule-labels (the chart's rules.labels) to team=ops,x=true;"},
        {ANYWHERE("matchExpressions: [{key: x, operator: In, values: [a, b]}, {key: x, operator: NotIn, values: [a]}]"),
         ") to x=b;"},
        {ANYWHERE("matchLabels: {a: b}, matchExpressions: [{key: tier, operator: DoesNotExist}]"), ") to a=b;"},
        {ANYWHERE("matchExpressions: [{key: tier, operator: NotIn, values: [low, mid]}]"),
         "tier notin (low,mid): change it or --rule-labels, as the rule has team=ops,tier=low,item=cards"},
        {ANYWHERE("matchLabels: {a: b}, matchExpressions: [{key: item, operator: DoesNotExist}]"),
         "a=b,!item: change it"},
        {PROMETHEUS("watch", "ruleSelector: null"), "loads no rule"},
        {PROMETHEUS("rules", "ruleSelector: {}"), "selects it"},
        {PROMETHEUS("watch", "ruleSelector: {matchLabels: {a: b}}"),
         "\". It has no ruleNamespaceSelector: set --rule-namespace (the chart's rules.namespace) to watch; it is now "
         "rules"},
        {PROMETHEUS("watch", "ruleSelector: {}, ruleNamespaceSelector: {matchLabels: {scraped: 'yes'}}"), "selects it"},
        {PROMETHEUS("watch", "ruleSelector: {}, ruleNamespaceSelector: {matchLabels: {a: b}}"),
         "p has the ruleNamespaceSelector a=b: label namespace rules so"},
        {PROMETHEUS("a", WANTING("a")) PROMETHEUS("b", WANTING("b")), "low\". Prometheus b/p has"},
        {PROMETHEUS("a", "") PROMETHEUS("b", "") PROMETHEUS("c", "") PROMETHEUS("d", ""), "one. There are more"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(advice_on(cases[i][0], false, &arena), cases[i][1]);
}

TEST(the_one_in_the_namespace_of_the_url_is_taken_for_ours)
{
    AUTO(arena_done) Arena arena = {0};
    const char *advice =
        advice_on(PROMETHEUS("wat", WANTING("other")) PROMETHEUS("watch", WANTING("own")), false, &arena);
    assert_contains(advice, "release=own");
    assert_null(strstr(advice, "other"));
}

TEST(the_permission_is_named_only_where_it_is_lacking)
{
    AUTO(arena_done) Arena arena = {0};
    assert_contains(advice_on("", true, &arena), "rules.readSelectors");
    assert_null(strstr(advice_on("", false, &arena), "rules.readSelectors"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_advice_names_what_to_set),
        cmocka_unit_test(the_one_in_the_namespace_of_the_url_is_taken_for_ours),
        cmocka_unit_test(the_permission_is_named_only_where_it_is_lacking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
