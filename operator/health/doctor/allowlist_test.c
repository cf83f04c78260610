#include "health/doctor/allowlist.h"

#include "base/testing.h"

TEST(each_key_must_be_on_some_series)
{
    static const struct {
        const char *label; /* of the one series, or NULL without one */
        bool fails;
        Severity severity;
        const char *message;
    } cases[] = {
        {"label_example_com_cost_center", false, SEVERITY_OK, "each key"},
        {"label_app", false, SEVERITY_WARNING, "has example.com/costCenter, so"},
        {"uid", false, SEVERITY_BROKEN, "with --metric-labels-allowlist=pods=[example.com/costCenter]"},
        {NULL, false, SEVERITY_BROKEN, "no series of kube_pod_labels"},
        {NULL, true, SEVERITY_BROKEN, "HTTP 503"},
    };
    const Strings keys = {.items = (const char *[]){"example.com/costCenter"}, .count = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(listing_done) Listing listing = listing_new(LISTING_POD_LABELS, 0, &keys);
        const PromSeries series = {
            {.items = (Pair[]){{"namespace", "n"}, {"pod", "p"}, {cases[i].label, "x"}}, .count = 3},
            {.items = &(PromPoint){60, "1"}, .count = 1}};
        if (cases[i].label)
            listing_add(&listing, &series);
        if (cases[i].fails)
            error_fill(&listing.failure, ERROR_UNAVAILABLE, "HTTP 503");
        Finding finding = allowlist_judge(&listing, &listing.arena);
        assert_contains(finding.message, cases[i].message);
        assert_int_equal(finding.severity, cases[i].severity);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_key_must_be_on_some_series)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
