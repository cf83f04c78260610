/* The finding that follows from each kind of evidence. */
#include "base/testing.h"
#include "health/probes/mapping.h"
#include "health/probes/rules.h"
#include "health/probes/silence.h"

static void assert_finding(Finding finding, Finding expected)
{
    assert_string_equal(finding.reason, expected.reason);
    assert_int_equal(finding.severity, expected.severity);
    assert_contains(finding.message, expected.message);
}

TEST(rules)
{
    const LoadedRule well = {"slark.billing.own", "r", "ok", .error = ""}, rival = {"mine", "r", "ok", .error = ""},
                     other = {"slark.billing.other", "r", "ok", .error = ""};
    struct {
        LoadedRule rules[2];
        size_t count;
        const char *failure;
        bool recorded, no_crd, optional;
        Finding expected;
    } cases[] = {
        {{well}, 1, .expected = {SEVERITY_OK, "Loaded", "evaluates"}},
        {.expected = {SEVERITY_BROKEN, "RulesNotLoaded", "(now \"release=a\")"}},
        {{rival}, 1, .recorded = true, .expected = {SEVERITY_BROKEN, "RulesNotLoaded", "ruleSelector"}},
        {{rival}, 1, .expected = {SEVERITY_BROKEN, "RulesNotLoaded", "in group \"mine\""}},
        {{other}, 1, .expected = {SEVERITY_BROKEN, "RulesNotLoaded", "in group \"slark.billing.other\""}},
        {{other, well}, 2, .expected = {SEVERITY_BROKEN, "DuplicateRecord", "\"slark.billing.other\""}},
        {{well, rival}, 2, .expected = {SEVERITY_BROKEN, "DuplicateRecord", "\"mine\""}},
        {{{well.group, "r", "err", .error = "clash"}}, 1, .expected = {SEVERITY_BROKEN, "RuleFailing", "r: clash"}},
        {{{well.group, "r", "unknown", .error = ""}}, 1, .expected = {SEVERITY_WARNING, "NotYetEvaluated", "yet"}},
        {{{well.group, "r", "ok", "", "x{ns=\"a\"}"}}, 1, .expected = {SEVERITY_BROKEN, "RuleRewritten", "r as x{ns="}},
        {.recorded = true, .expected = {SEVERITY_NOTE, "Recorded", "series"}},
        {.failure = "HTTP 404", .recorded = true, .expected = {SEVERITY_NOTE, "Recorded", "series"}},
        {.failure = "HTTP 404", .expected = {SEVERITY_WARNING, "RulesUnlisted", "HTTP 404"}},
        {.failure = "HTTP 404", .no_crd = true, .expected = {SEVERITY_BROKEN, "MissingCRD", "slower"}},
        {.recorded = true, .no_crd = true, .expected = {SEVERITY_NOTE, "Recorded", "series"}},
        {{well}, 1, .no_crd = true, .expected = {SEVERITY_OK, "Loaded", "evaluates"}},
        {.optional = true, .expected = {SEVERITY_NOTE, "NotNeeded", "slower"}},
        {.failure = "HTTP 404", .no_crd = true, .optional = true, .expected = {SEVERITY_NOTE, "NotNeeded", "slower"}},
        {{well}, 1, .optional = true, .expected = {SEVERITY_OK, "Loaded", "evaluates"}},
        {{rival}, 1, .optional = true, .expected = {SEVERITY_BROKEN, "RulesNotLoaded", "in group \"mine\""}},
    };
    const Verdicts verdicts = {0};
    const Settings settings = {.placement = {.rule_namespace = "rules", .rule_labels = *COLUMNS({"release", "a"})}};
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const BillingItem item = {.name = "own", .rules_optional = cases[i].optional, .records = *COLUMNS({"r", "x"})};
        const RuleList list = {{.items = cases[i].rules, .count = cases[i].count}, .failure = cases[i].failure};
        const RuleEvidence evidence = {&list, &verdicts, .recorded = {(const char *[]){"r"}, cases[i].recorded, 0},
                                       .no_crd = cases[i].no_crd};
        assert_finding(rules_judge(&item, evidence, &settings, &arena), cases[i].expected);
    }
}

TEST(silence)
{
    const Silence key = {"", "q{key=\"a\"}", "key", "\"b\"", true, false, NULL, NULL},
                  filter = {"", "q{key!=\"b\"}", "key", "\"b\"", false, false, NULL, NULL};
    const Silence quotas = {.absent = "cpaas_project_resourcequota"};
    const struct {
        Silence silence;
        bool idle, priced;
        Finding expected;
    } cases[] = {
        {{.absent = "x"}, false, true, {SEVERITY_BROKEN, "NotScraped", "no series of x"}},
        {{.absent = "x"}, true, true, {SEVERITY_OK, "Idle", "nothing is in use"}},
        {{.absent = ""}, false, true, {SEVERITY_BROKEN, "EmptyResult", "joins"}},
        {{.absent = "y", .lapsed = "x[95s]"}, false, true, {SEVERITY_BROKEN, "EmptyResult", "x[95s] is empty"}},
        {{.absent = "", .lapsed = "x[95s]"}, true, true, {SEVERITY_OK, "Idle", "nothing is in use"}},
        {key, false, true, {SEVERITY_BROKEN, "NoMatch", "key has \"b\""}},
        {key, true, true, {SEVERITY_WARNING, "NoMatch", "key has \"b\""}},
        {{"", "q{pod=\"a\"}", "pod", "\"b\"", true, true, NULL, NULL},
         false,
         true,
         {SEVERITY_BROKEN, "NoMatch", "in exported_pod"}},
        {{.absent = "x", .failure = "HTTP 503"}, false, true, {SEVERITY_BROKEN, "QueryFailed", "HTTP 503"}},
        {filter, true, true, {SEVERITY_OK, "Idle", "nothing is in use"}},
        {quotas, false, false, {SEVERITY_NOTE, "NotScraped", "not in use"}},
        {quotas, false, true, {SEVERITY_BROKEN, "NotScraped", "remove this method's price"}},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_finding(silence_judge(&cases[i].silence, cases[i].idle, cases[i].priced, &arena), cases[i].expected);
}

TEST(mapping)
{
    const struct {
        Mapping mapping;
        Finding expected;
    } cases[] = {
        {{.any = true, .any_namespace = true, .any_cluster = true}, {SEVERITY_OK, "Found", "fit"}},
        {{.other_clusters = "\"east\""}, {SEVERITY_BROKEN, "WrongCluster", "label c has \"east\""}},
        {{.any = true, .nameless = true, .labels = "a, b"},
         {SEVERITY_BROKEN, "MissingLabel", "usage.mappers.name to a label they have: a, b"}},
        {{.any = true, .nameless = true}, {SEVERITY_BROKEN, "MissingLabel", "no labels at all"}},
        {{.any = true, .any_cluster = true}, {SEVERITY_BROKEN, "MissingLabel", "\"ns\""}},
        {{.any = true, .any_namespace = true}, {SEVERITY_WARNING, "MissingLabel", "slark drops"}},
    };
    const Mappers mappers = {"n", "ns", "c", ""};
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_finding(mapping_judge(&cases[i].mapping, &mappers, "usage", "local", &arena), cases[i].expected);
}

TEST(messages_do_not_depend_on_order_or_timing)
{
    AUTO(arena_done) Arena arena = {0};
    assert_string_equal(names_join(&(Strings){.items = (const char *[]){"b", "a", "b"}, .count = 3}, "", &arena),
                        "a, b");
    assert_string_equal(steady_text("timed out after 5001 milliseconds", &arena), "timed out");
    assert_string_equal(steady_text("duplicate series for the match group {a=\"1\"}", &arena), "duplicate series");
    assert_string_equal(steady_text("nothing after this", &arena), "nothing after this");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rules), cmocka_unit_test(silence), cmocka_unit_test(mapping),
                                       cmocka_unit_test(messages_do_not_depend_on_order_or_timing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
