#include "slark/render/objects.h"

#include "base/testing.h"
#include "slark/render/config.h"
#include "yaml/yaml.h"

static const char CARD[] =
    "apiVersion: cost.slark.io/v1alpha1\n"
    "kind: BillingItem\n"
    "metadata: {name: card, uid: u1, labels: {app.kubernetes.io/instance: argo}, annotations: {a: b}}\n"
    "spec:\n"
    "  category: Card\n"
    "  rules: {records: [{record: cards, expr: sum(up)}]}\n"
    "  methods:\n"
    "  - {name: Held, item: held, divisor: 9007199254740992, unit: {en: 'no'},\n"
    "     usage: {query: cards, mappers: {name: id}}, labels: {query: models}, meter: {step: 1m}}\n"
    "  - {name: Unused, item: unused, enabled: false, usage: {query: cards, mappers: {name: id}}}\n";

static const Placement PLACEMENT = {.rule_namespace = "rules",
                                    .rule_labels = {(Pair[]){{"release", "stack"}}, 1, 0},
                                    .collection_namespace = "agents",
                                    .display_namespace = "public"};

static cJSON *parse(const char *text)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_ok(yaml_read("test", text, strlen(text), &documents, &error), &error);
    return cJSON_Duplicate(documents.items[0].root, true);
}

static BillingItem *decode_card(void)
{
    AUTO(json_freep) cJSON *json = parse(CARD);
    return billing_item_decode(json);
}

static cJSON *render(ObjectKind kind)
{
    AUTO(billing_item_freep) BillingItem *item = decode_card();
    AUTO(verdicts_done) Verdicts verdicts = claims_resolve(&(BillingItems){(const BillingItem *[]){item}, 1, 0});
    assert_true(verdicts.verdicts.items[0].accepted);
    return object_render(kind, &verdicts.verdicts.items[0], &PLACEMENT);
}

static void assert_means(const cJSON *actual, const char *expected)
{
    AUTO(json_freep) cJSON *wanted = parse(expected);
    AUTO(buffer_done) Buffer text = {0};
    yaml_print(actual, &text);
    if (!json_equal(actual, wanted))
        fail_msg("got\n%s", buffer_text(&text));
}

TEST(a_rule_is_owned_and_inherits_nothing)
{
    AUTO(json_freep) cJSON *rule = render(OBJECT_RULE);
    assert_means(rule, "apiVersion: monitoring.coreos.com/v1\n"
                       "kind: PrometheusRule\n"
                       "metadata:\n"
                       "  name: card-billing-recording\n"
                       "  namespace: rules\n"
                       "  labels: {release: stack, app.kubernetes.io/managed-by: slark-operator,\n"
                       "           cost.slark.io/item: card}\n"
                       "  ownerReferences:\n"
                       "  - {apiVersion: cost.slark.io/v1alpha1, kind: BillingItem, name: card, uid: u1,\n"
                       "     controller: true}\n"
                       "spec:\n"
                       "  groups:\n"
                       "  - {name: slark.billing.card, interval: 30s, rules: [{record: cards, expr: sum(up)}]}\n");
}

TEST(configs_have_the_shape_that_slark_reads)
{
    static const char *const expected[] = {
        [OBJECT_COLLECTION] = "- kind: Card\n"
                              "  category: Card\n"
                              "  item: held\n"
                              "  period: Hourly\n"
                              "  usage: {query: cards, step: 5m,\n"
                              "          mappers: &m {name: id, namespace: '', cluster: '', project: ''}}\n"
                              "  labels: {query: models, mappers: *m}\n",
        [OBJECT_DISPLAY] = "- name: Card\n"
                           "  displayname: {zh: Card, en: Card}\n"
                           "  methods:\n"
                           "  - {name: Held, displayname: {zh: Held, en: Held}, item: held,\n"
                           "     divisor: 9007199254740992, unit: {zh: 'no', en: 'no'}}\n",
    };
    for (ObjectKind kind = OBJECT_COLLECTION; kind <= OBJECT_DISPLAY; kind++) {
        AUTO(json_freep) cJSON *object = render(kind);
        const char *text = json_string(object, "data.config");
        AUTO(json_freep) cJSON *entries = parse(text);
        assert_means(entries, expected[kind]);
        AUTO(slark_config_freep) SlarkConfig *config = slark_config_parse(kind, text);
        assert_null(config->problem);
        if (kind == OBJECT_DISPLAY)
            assert_contains(text, "divisor: 9007199254740992\n");
    }
}

TEST(drift_and_ownership)
{
    static const struct {
        const char *path, *value;
        bool matches, ours;
    } edits[] = {
        {"metadata.annotations.note", "x", true, true},
        {"metadata.labels.team", "x", true, true},
        {"data.config", "'[]'", false, true},
        {"data.extra", "x", false, true},
        {"binaryData.extra", "eA==", false, true},
        {"metadata.labels", "{}", false, true},
        {"metadata.ownerReferences", "[]", false, true},
        {"metadata", "{name: slark-agent-card-config}", false, false},
        {"metadata.name", "a-copy", true, false},
    };
    AUTO(json_freep) cJSON *wanted = render(OBJECT_COLLECTION);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        AUTO(json_freep) cJSON *live = cJSON_Duplicate(wanted, true);
        json_set(live, edits[i].path, parse(edits[i].value));
        bool ours = object_item(OBJECT_COLLECTION, live);
        if (object_matches(live, wanted) != edits[i].matches || ours != edits[i].ours)
            fail_msg("after an edit of %s", edits[i].path);
        object_replace_content(live, wanted);
        assert_true(object_content_matches(live, wanted));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_is_owned_and_inherits_nothing),
        cmocka_unit_test(configs_have_the_shape_that_slark_reads),
        cmocka_unit_test(drift_and_ownership),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
