#include "api/testing.h"
#include "api/verdicts.h"

#define USAGE "usage: {query: q, mappers: {name: pod, namespace: ns}}"
#define METHOD(more) "methods: [{name: M, item: k, " USAGE ", " more "}]"
#define QUERY(query) "methods: [{name: M, item: k, usage: {query: '" query "', mappers: {name: pod}}}]"
#define STEP(step, more) \
    "methods: [{name: M, item: k, usage: {query: q, step: " step ", mappers: {name: p}}, " more "}]"
#define RECORDS(records) "rules: {records: [" records "]}, " METHOD("")

TEST(defaults_are_filled_in)
{
    AUTO(billing_item_freep) BillingItem *item = testing_item("gpu", METHOD("kind: null"));
    assert_problem(item->problem, NULL);
    assert_string_equal(item->category, "gpu");
    assert_string_equal(item->display_name.zh, "gpu");
    assert_string_equal(item->rule_interval, "30s");
    assert_null(billing_item_method(item, "m"));
    const Method *method = billing_item_method(item, "M");
    assert_true(method->enabled);
    assert_string_equal(method->display_name.en, "M");
    assert_string_equal(method->kind, "gpu");
    assert_string_equal(method->period, "Hourly");
    assert_string_equal(method->unit.zh, "unit-hours");
    assert_int_equal(method->divisor, 1);
    assert_string_equal(method->slark_step, "5m");
    assert_string_equal(method->labels.query, "");
    assert_string_equal(method->labels.mappers.namespace, "ns");
    assert_int_equal(method->meter.step, 300);
    assert_int_equal(method->meter.type, METER_GAUGE);
    assert_int_equal(method->meter.combine, COMBINE_MAX);
}

TEST(stated_values_are_kept)
{
    AUTO(billing_item_freep)
    BillingItem *item = testing_item(
        "gpu", "displayName: {zh: 卡}, rules: {interval: 1.5m}, methods: [{name: M, item: k, kind: Project, "
               "period: Daily, divisor: 1073741824, usage: {query: q, step: 60s, mappers: {name: a, namespace: b, "
               "project: c}}, labels: {query: l, mappers: {namespace: '', cluster: d}}, "
               "meter: {type: Increase, combine: Sum, minimumDuration: 5m}}]");
    assert_problem(item->problem, NULL);
    assert_string_equal(item->display_name.en, "卡");
    assert_string_equal(item->rule_interval, "1m30s");
    const Method *method = item->methods.items;
    assert_true(method_is_quota(method));
    assert_string_equal(method->period, "Daily");
    assert_string_equal(method->unit.en, "units");
    assert_string_equal(method->slark_step, "60s");
    assert_int_equal(method->divisor, 1 << 30);
    assert_int_equal(method->meter.step, 60);
    assert_int_equal(method->meter.minimum_duration, 300);
    assert_int_equal(method->meter.combine, COMBINE_SUM);
    AUTO(json_freep) cJSON *mappers = mappers_encode(&method->labels.mappers);
    AUTO(json_freep) cJSON *expected = testing_yaml("{name: a, namespace: '', cluster: d, project: c}");
    assert_true(json_equal(mappers, expected));
}

TEST(parameters_are_put_in_place_once)
{
    AUTO(billing_item_freep)
    BillingItem *item = testing_item(
        "gpu", "parameters: {a: '$(b)', b: B}, rules: {records: [{record: r, expr: 'x$(b)'}]}, methods: [{name: M, "
               "item: k, usage: {query: '$(a)$(b) $1 ${1} $', mappers: {name: p}}, labels: {query: 'l$(b)'}, "
               "meter: {coverage: 'c$(b)'}}]");
    assert_problem(item->problem, NULL);
    assert_string_equal(item->records.items->value, "xB");
    assert_string_equal(item->methods.items->usage.query, "$(b)B $1 ${1} $");
    assert_string_equal(item->methods.items->labels.query, "lB");
    assert_string_equal(item->methods.items->meter.coverage, "cB");
}

TEST(a_problem_names_its_field)
{
    static const char *const cases[][2] = {
        {"", "spec.methods: is required"},
        {"methods: []", "spec.methods: must not be empty"},
        {"methods: {a: 1}", "spec.methods: must be a list, not a mapping"},
        {"methods: [null]", "spec.methods[0]: must be a mapping, not null"},
        {"methods: [{name: M, item: k}]", "spec.methods[0].usage: is required"},
        {"methods: [{name: M, item: k, usage: {query: q, mappers: {}}}]", "spec.methods[0].usage.mappers.name: is req"},
        {"Category: x, " METHOD(""), "spec.Category: unknown field; the fields here are category, "},
        {"category: 5, " METHOD(""), "spec.category: must be text, not a number; put it in quotes"},
        {"category: Pod, " METHOD(""), "spec.methods[0].kind: Pod is reserved"},
        {"category: Pod, " METHOD("kind: Card"), NULL},
        {METHOD("enabled: 'no'"), "spec.methods[0].enabled: must be true or false"},
        {METHOD("period: hourly"), "spec.methods[0].period: \"hourly\" is not one of Hourly, Daily"},
        {METHOD("divisor: 0"), "spec.methods[0].divisor: must be a whole number"},
        {METHOD("divisor: 1.5"), "spec.methods[0].divisor: must be a whole number"},
        {METHOD("divisor: 1e30"), "spec.methods[0].divisor: must be a whole number"},
        {METHOD("labels: {}"), "spec.methods[0].labels.query: is required"},
        {METHOD("labels: {query: q, mappers: {name: ''}}"), "spec.methods[0].labels.mappers.name: must not be empty"},
        {METHOD("meter: {step: 7m}"), "spec.methods[0].meter.step: 7m must divide one hour"},
        {METHOD("meter: {step: 0s}"), "spec.methods[0].meter.step: must be longer than zero"},
        {METHOD("meter: {minimumDuration: soon}"), "spec.methods[0].meter.minimumDuration: \"soon\" is not a dur"},
        {METHOD("meter: {type: Increase, step: 1m}"), "spec.methods[0].meter.step: must equal usage.step"},
        {METHOD("meter: {type: Increase, step: 300s}"), NULL},
        {STEP("2h", ""), "spec.methods[0].usage.step: 2h must divide one hour"},
        {STEP("2h", "meter: {step: 1m}"), NULL},
        {METHOD("}, {name: M, item: j, " USAGE), "spec.methods[1].name: \"M\" is given twice"},
        {METHOD("}, {name: O, item: k, " USAGE), "spec.methods[1].item: \"k\" is also the item of method M"},
        {METHOD("}, {name: O, item: k, enabled: false, " USAGE), NULL},
        {QUERY(" "), "spec.methods[0].usage.query: must not be empty"},
        {QUERY("sum("), NULL},
        {QUERY("$(a)"), "spec.methods[0].usage.query: parameter $(a) is not defined"},
        {QUERY("$(a"), "spec.methods[0].usage.query: \"$(a\" lacks its closing bracket"},
        {"parameters: {a: ''}, " QUERY("$(a)"), "spec.parameters.a: parameter a is empty"},
        {"parameters: {a: ''}, " QUERY("q"), "spec.parameters.a: parameter a is empty"},
        {"parameters: {a: 1}, " QUERY("$(a)"), "spec.parameters.a: must be text"},
        {"parameters: {a: ''}, " METHOD("enabled: false, labels: {query: '$(a) $(b)'}"), NULL},
        {RECORDS("{record: 1a, expr: x}"), "spec.rules.records[0].record: \"1a\" is not a metric name"},
        {RECORDS("{record: a-b, expr: x}"), "spec.rules.records[0].record: \"a-b\" is not a metric name"},
        {RECORDS("{record: a, expr: x}, {record: a, expr: x}"), "spec.rules.records[1].record: \"a\" is given twice"},
        {RECORDS("{record: a, expr: 'sum(x'}"), "spec.rules.records[0].expr: "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(billing_item_freep) BillingItem *item = testing_item("gpu", cases[i][0]);
        assert_problem(item->problem, cases[i][1]);
    }
}

TEST(names_are_those_of_kubernetes)
{
    static const char *const refused[] = {"''", "A", "a_b", "-a", "a-", "a..b", "a.", "a.-b", "a/b"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        AUTO(billing_item_freep) BillingItem *item = testing_item(refused[i], METHOD(""));
        assert_problem(item->problem, "metadata.name: ");
    }
    AUTO(billing_item_freep) BillingItem *item = testing_item("a-1.b", METHOD(""));
    assert_problem(item->problem, NULL);
}

static void assert_repeated(const char *before, const char *part, int count, const char *after, const char *problem)
{
    AUTO(buffer_done) Buffer spec = {0};
    buffer_add(&spec, before);
    while (count--)
        buffer_add(&spec, part);
    buffer_add(&spec, after);
    AUTO(billing_item_freep) BillingItem *item = testing_item("gpu", spec.data);
    assert_problem(item->problem, problem);
}

TEST(limits_count_characters_entries_and_expansion)
{
    assert_repeated("category: ", "卡", 128, ", " METHOD(""), NULL);
    assert_repeated("category: ", "卡", 129, ", " METHOD(""), "spec.category: has 129 characters; the limit is 128");
    assert_repeated("methods: [", "{},", 33, "]", "spec.methods: has 33 entries; the limit is 32");
    assert_repeated("parameters: {a: ", "x", 16384, "}, " QUERY("$(a)$(a)$(a)$(a)$(a)$(a)$(a)$(a)$(a)"),
                    "spec.methods[0].usage.query: is longer than 128 KiB");
}

TEST(an_invalid_item_keeps_its_identity_and_holdings)
{
    AUTO(json_freep)
    cJSON *json = testing_yaml("{metadata: {name: a, uid: u, generation: 3, creationTimestamp: '1970-01-01T00:01:00Z'},"
                               " status: {claims: {category: C, items: [k], records: [{name: r, digest: d, written: "
                               "true}]}}}");
    AUTO(billing_item_freep) BillingItem *item = billing_item_decode(json);
    assert_problem(item->problem, "spec: is required");
    assert_string_equal(item->uid, "u");
    assert_int_equal(item->generation, 3);
    assert_int_equal(item->created, 60);
    AUTO(json_freep) cJSON *held = claims_encode(&item->held);
    assert_true(json_equal(held, json_get(json, "status.claims")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_filled_in),
        cmocka_unit_test(stated_values_are_kept),
        cmocka_unit_test(parameters_are_put_in_place_once),
        cmocka_unit_test(a_problem_names_its_field),
        cmocka_unit_test(names_are_those_of_kubernetes),
        cmocka_unit_test(limits_count_characters_entries_and_expansion),
        cmocka_unit_test(an_invalid_item_keeps_its_identity_and_holdings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
