#include "api/testing.h"
#include "base/timestamp.h"

#define PRICE(more) "prices: [{item: gpu, method: M, " more "}]"
#define THEN "}, {item: gpu, method: M, price: 1, "
#define OVERRIDES "overrides: [{projects: [p], price: 0}]"
#define PROMETHEUS(more) "clusters: [{name: c, prometheus: {" more "}}]"
#define CORRECTION(more) "corrections: [{name: c, reason: r, " more "}]"

static CostModel *model_of(const char *spec)
{
    AUTO(json_freep)
    cJSON *json = testing_yaml("{metadata: {name: m, creationTimestamp: '2026-12-10T09:30:00Z'}, "
                               "spec: {currency: USD, %s}, status: {clusters: [east]}}",
                               spec);
    return cost_model_decode(json);
}

TEST(defaults_are_filled_in)
{
    AUTO(cost_model_freep) CostModel *model = model_of("");
    assert_problem(model->problem, NULL);
    assert_string_equal(model->time_zone, "UTC");
    assert_int_equal(model->bill_from, UNDATED);
    assert_true(strings_contain(&model->held_clusters, "east"));
}

TEST(a_price_is_exact_however_it_is_typed)
{
    static const char *const cases[][2] = {
        {PRICE("price: 0.05"), "0.05"},
        {PRICE("price: '0.050'"), "0.05"},
        {PRICE("price: 5e-7"), "0.0000005"},
        {PRICE("price: 0"), "0"},
        {PRICE("price: 1e-12"), "0.000000000001"},
        {PRICE("price: 123.456789012345"), "123.456789012345"},
        {PRICE("price: '1234567.123456789012'"), "1234567.123456789012"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(cost_model_freep) CostModel *model = model_of(cases[i][0]);
        assert_problem(model->prices.items->problem, NULL);
        assert_string_equal(decimal_format(model->prices.items->tariff.price).text, cases[i][1]);
    }
}

TEST(times_are_whole_hours)
{
    static const char *const cases[][2] = {
        {"billFrom: 2026-12-01", "2026-12-01T00:00:00Z"},
        {"billFrom: 2021-12-10", "2021-12-10T00:00:00Z"},
        {"billFrom: '2026-12-01T08:00:00.000+08:00'", "2026-12-01T00:00:00Z"},
        {"billFrom: 2026-12-01, timeZone: Asia/Shanghai", "2026-11-30T16:00:00Z"},
        {"billFrom: 2026-12-01, timeZone: Asia/Kolkata", "2026-11-30T19:00:00Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(cost_model_freep) CostModel *model = model_of(cases[i][0]);
        assert_problem(model->problem, NULL);
        assert_string_equal(timestamp_format(model->bill_from).text, cases[i][1]);
    }
}

TEST(some_problems_stop_the_model)
{
    static const char *const cases[][2] = {
        {"timezone: UTC", "spec.timezone: unknown field"},
        {"timeZone: Mars/Olympus", "spec.timeZone: \"Mars/Olympus\" is not a known time zone"},
        {"billFrom: 2026-02-30", "spec.billFrom: \"2026-02-30\" is not a date"},
        {"billFrom: 2021-12-09", "spec.billFrom: is more than 5 years before"},
        {"billFrom: '2026-12-01T00:30:00Z'", "spec.billFrom: 2026-12-01T00:30:00Z is not a whole hour"},
        {"billFrom: '2026-12-01T00:00:00.5Z'", "spec.billFrom: 2026-12-01T00:00:00.5Z is not a whole hour"},
        {"billFrom: '2026-12-01T00:00:00+05:30'", "spec.billFrom: 2026-12-01T00:00:00+05:30 is not a whole hour"},
        {"billFrom: '2026-12-01 00:00:00Z'", "spec.billFrom: write "},
        {"prices: {}", "spec.prices: must be a list"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(cost_model_freep) CostModel *model = model_of(cases[i][0]);
        assert_problem(model->problem, cases[i][1]);
    }
    AUTO(json_freep) cJSON *json = testing_yaml("{metadata: {name: m}, spec: {currency: usd}}");
    AUTO(cost_model_freep) CostModel *model = cost_model_decode(json);
    assert_problem(model->problem, "spec.currency: \"usd\" is not an ISO 4217 code");
}

TEST(other_problems_stop_one_part)
{
    static const char *const cases[][2] = {
        {PRICE(""), "spec.prices[0].price: is required"},
        {PRICE("price: -1"), "spec.prices[0].price: must not be negative"},
        {PRICE("price: true"), "spec.prices[0].price: must be a decimal number"},
        {PRICE("price: '1,5'"), "spec.prices[0].price: \"1,5\" is not a number: it has a comma"},
        {PRICE("price: 0,05"), "spec.prices[0].price: a comma ends the number"},
        {PRICE("price: $2"),
         "spec.prices[0].price: \"$2\" is not a number: write only digits and a point, with no currency"},
        {PRICE("price: 1.234.5"), "spec.prices[0].price: \"1.234.5\" is not a number: it has several points"},
        {PRICE("price: 5%"), "spec.prices[0].price: \"5%\" is not a number: leave out the percent sign"},
        {PRICE("price: (5)"), "spec.prices[0].price: \"(5)\" is not a number: only a plain - in front"},
        {PRICE("price: free"), "spec.prices[0].price: \"free\" is not a number: write one such as"},
        {PRICE("price: '-0.5'"), "spec.prices[0].price: must not be negative"},
        {PRICE("price: '5e-7'"), "spec.prices[0].price: \"5e-7\" must be plain digits"},
        {PRICE("price: 1e-13"), "spec.prices[0].price: 1e-13 has more than 12 decimals"},
        {PRICE("price: 1234.567890123456"), "spec.prices[0].price: a number of more than 15 digits"},
        {PRICE("price: 1e30"), "spec.prices[0].price: the number is too large"},
        {PRICE("price: 1, from: 1999-12-31"), "spec.prices[0].from: 1999-12-31 is before the year 2000"},
        {PRICE("price: 1, from: soon" THEN), "spec.prices[0].from: \"soon\" is not a date"},
        {PRICE("price: 1" THEN), "spec.prices[1].from: spec.prices[0] has the same"},
        {PRICE("price: 1, from: 2027-01-01" THEN "from: '2027-01-01T08:00:00+08:00'"), "spec.prices[1].from: "},
        {PRICE("price: 1, " OVERRIDES THEN "from: 2027-01-01"), "spec.prices[1].overrides: is required after"},
        {PRICE("price: 1, from: 2027-01-01" THEN OVERRIDES), "spec.prices[0].overrides: is required after"},
        {PRICE("price: 1, " OVERRIDES THEN "from: 2027-01-01, overrides: []" THEN "from: 2028-01-01"), NULL},
        {PRICE("price: 1, " OVERRIDES "}, {item: gpu, method: O, price: 1, from: 2027-01-01"), NULL},
        {PRICE("price: 1, overrides: [{labels: {}, price: 1}]"), "spec.prices[0].overrides[0]: needs labels"},
        {PRICE("price: 1, overrides: [{projects: [], price: 1}]"), "spec.prices[0].overrides[0].projects: must not"},
        {PRICE("price: 1, overrides: [{labels: {a: }, price: 1}]"), "spec.prices[0].overrides[0].labels.a: must be a"},
        {PRICE("price: 1, overrides: [{labels: {a: [910]}, price: 1}]"), "spec.prices[0].overrides[0].labels.a[0]: "},
        {"clusters: [{name: c}, {name: c}]", "spec.clusters[1].name: \"c\" is given twice"},
        {PROMETHEUS(""), "spec.clusters[0].prometheus.url: is required"},
        {PROMETHEUS("url: 'ftp://a.example'"), "spec.clusters[0].prometheus.url: must start with http"},
        {PROMETHEUS("url: 'http://'"), "spec.clusters[0].prometheus.url: not an http"},
        {PROMETHEUS("url: 'http://u:p@a.example'"), "spec.clusters[0].prometheus.url: must not hold credentials"},
        {PROMETHEUS("url: 'http://a.example', secretRef: {name: a/b}"), "spec.clusters[0].prometheus.secretRef.name"},
        {PROMETHEUS("url: 'http://a.example', headers: {A: \"b\\nc\"}"), "spec.clusters[0].prometheus.headers.A: "},
        {PROMETHEUS("url: 'http://a.example', queryParams: {step: 1m}"), "spec.clusters[0].prometheus.queryParams.st"},
        {CORRECTION("from: 2026-12-03, to: 2026-12-04, items: [gpu], remeasure: true"), NULL},
        {CORRECTION("from: 2026-12-03, to: 2026-12-03"), "spec.corrections[0].to: must be after from"},
        {CORRECTION("from: 2026-12-03"), "spec.corrections[0].to: is required"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(cost_model_freep) CostModel *model = model_of(cases[i][0]);
        AUTO(array_done) Problems problems = {0};
        cost_model_problems(model, &problems);
        assert_problem(model->problem, NULL);
        assert_problem(problems.count ? problems.items[0] : (Problem){0}, cases[i][1]);
        assert_in_range(problems.count, 0, 1);
    }
}

TEST(a_price_resolves_or_says_why_not)
{
#define USAGE "usage: {query: q, mappers: {name: p}}"
#define BY_LABEL(method) \
    "prices: [{item: gpu, method: " method ", price: 1, overrides: [{labels: {a: [b]}, price: 1}]}]"
    static const char *const cases[][2] = {
        {BY_LABEL("M"), NULL},
        {PRICE("price: -1"), "spec.prices[0].price: must not be negative"},
        {BY_LABEL("m"), "spec.prices[0].method: BillingItem gpu has no method m; it has M, Off, Quota, Bare"},
        {BY_LABEL("'Off'"), "spec.prices[0].method: method Off of BillingItem gpu is disabled"},
        {BY_LABEL("Quota"), "spec.prices[0].overrides[0].labels: a label override cannot match: method Quota"},
        {BY_LABEL("Bare"), "spec.prices[0].overrides[0].labels: a label override cannot match: method Bare"},
        {"prices: [{item: gpu, method: Quota, price: 1, " OVERRIDES "}]", NULL},
    };
    AUTO(billing_item_freep)
    BillingItem *item = testing_item("gpu", "methods: [{name: M, item: a, labels: {query: q}, " USAGE "},"
                                            "{name: 'Off', item: b, enabled: false, " USAGE "},"
                                            "{name: Quota, item: c, kind: Project, labels: {query: q}, " USAGE "},"
                                            "{name: Bare, item: d, " USAGE "}]");
    AUTO(arena_done) Arena arena = {0};
    Problem problem;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(cost_model_freep) CostModel *model = model_of(cases[i][0]);
        const Method *method = cost_model_resolve(model, model->prices.items, item, &arena, &problem);
        assert_problem(problem, cases[i][1]);
        assert_ptr_equal(method, cases[i][1] ? NULL : billing_item_method(item, model->prices.items->method));
    }

    AUTO(cost_model_freep) CostModel *model = model_of(PRICE("price: 1"));
    AUTO(billing_item_freep) BillingItem *invalid = testing_item("gpu", "");
    assert_null(cost_model_resolve(model, model->prices.items, NULL, &arena, &problem));
    assert_problem(problem, "spec.prices[0].item: BillingItem gpu does not exist");
    assert_null(cost_model_resolve(model, model->prices.items, invalid, &arena, &problem));
    assert_problem(problem, "spec.prices[0].item: BillingItem gpu is invalid: spec.methods: is required");
}

TEST(tariffs_survive_the_ledger)
{
    AUTO(json_freep)
    cJSON *json = testing_yaml("{price: '0.0000005', overrides: [{labels: {a.b: [c, ''], A: [d]}, price: '1'},"
                               "{projects: [p], namespaces: [lab], price: '0'}]}");
    AUTO(arena_done) Arena arena = {0};
    Error error;
    Tariff tariff;
    assert_ok(tariff_decode(json, &arena, &tariff, &error), &error);
    AUTO(json_freep) cJSON *encoded = tariff_encode(&tariff);
    assert_true(json_equal(encoded, json));
    assert_fails(tariff_decode(NULL, &arena, &tariff, &error), &error, "is required");
}

TEST(endpoints_survive_the_ledger)
{
    static const char *const cases[] = {
        "{}", "{url: 'https://a.example/p', secretRef: {name: s}, headers: {X-Org: e}, queryParams: {a.b: c}}"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(json_freep) cJSON *json = testing_yaml("%s", cases[i]);
        AUTO(arena_done) Arena arena = {0};
        Error error;
        Endpoint endpoint;
        assert_ok(endpoint_decode(json, &arena, &endpoint, &error), &error);
        assert_string_equal(endpoint.url, json_string(json, "url"));
        AUTO(json_freep) cJSON *encoded = endpoint_encode(&endpoint);
        assert_true(json_equal(encoded, json));
    }
}

TEST(so_does_a_selector_that_its_spaces_take_past_the_limit)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(cost_model_freep)
    CostModel *model =
        model_of(arena_printf(&arena, PROMETHEUS("url: 'http://a.example', selector: 'a=`%01014d`,b=`c`'"), 0));
    assert_problem(model->clusters.items->problem, NULL);
    AUTO(json_freep) cJSON *stored = endpoint_encode(&model->clusters.items->prometheus);
    Error error;
    assert_ok(endpoint_decode(stored, &arena, &(Endpoint){0}, &error), &error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_filled_in),
        cmocka_unit_test(a_price_is_exact_however_it_is_typed),
        cmocka_unit_test(times_are_whole_hours),
        cmocka_unit_test(some_problems_stop_the_model),
        cmocka_unit_test(other_problems_stop_one_part),
        cmocka_unit_test(a_price_resolves_or_says_why_not),
        cmocka_unit_test(tariffs_survive_the_ledger),
        cmocka_unit_test(endpoints_survive_the_ledger),
        cmocka_unit_test(so_does_a_selector_that_its_spaces_take_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
