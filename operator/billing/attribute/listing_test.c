#include "billing/attribute/testing.h"

#define POD "namespace=n pod=p "

TEST(a_key_is_spelt_as_its_exporter_does)
{
    static const char *const cases[][2] = {
        {"app.kubernetes.io/name", POD "label_app_kubernetes_io_name=x"},
        {"costCenter", POD "label_cost_center=x"},
        {"costCenter", POD "label_costCenter=x"},
        {"teamID", POD "label_team_id=x"},
        {"GPUType", POD "label_gputype=x"},
        {"a--1B", POD "label_a__1_b=x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(listing_done)
        Listing listing = listing_new(LISTING_POD_LABELS, AT(0), &(Strings){(const char *[]){cases[i][0]}, 1, 0});
        testing_list(&listing, cases[i][1]);
        assert_case(cases[i][1], listed_value(listing_find(&listing, "n", "p"), 0), "x");
    }
}

TEST(the_latest_value_counts_in_any_order)
{
    static const struct {
        const char *name, *series[2], *value;
    } cases[] = {
        {"edited", {POD "label_k=z 0-59", POD "label_k=a 59-60"}, "a"},
        {"edited within a step", {POD "label_k=z 0-60", POD "label_k=a 59-60"}, "a"},
        {"and back", {POD "label_k=a 0-10 59-60", POD "label_k=z 10-60"}, "a"},
        {"removed", {POD "label_k=a 0-30", POD "30-60"}, ""},
        {"added", {POD "0-30", POD "label_k=a 30-60"}, "a"},
        {"edited after the hour", {POD "label_k=a 0-61", POD "label_k=z 61-65"}, "a"},
        {"removed after it", {POD "label_k=a 0-61", POD "61-65"}, "a"},
        {"first scraped after it", {POD "label_k=a 60-65", "namespace=n pod=other"}, "a"},
        {"beside a copy that lacks it", {POD "job=opencost label_k=a 0-58", POD "job=ksm"}, "a"},
        {"without honorLabels",
         {"namespace=m pod=ksm exported_namespace=n exported_pod=p label_k=a",
          "namespace=n pod=p exported_namespace=x exported_pod=y label_k=z"},
         "a"},
        {"a namesake elsewhere", {POD "label_k=a", "namespace=m pod=p label_k=z"}, "a"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        AUTO(listing_done)
        Listing listing = listing_new(LISTING_POD_LABELS, AT(0), &(Strings){(const char *[]){"k"}, 1, 0});
        testing_list(&listing, cases[i / 2].series[i % 2]);
        testing_list(&listing, cases[i / 2].series[1 - i % 2]);
        assert_case(cases[i / 2].name, listed_value(listing_find(&listing, "n", "p"), 0), cases[i / 2].value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_is_spelt_as_its_exporter_does),
        cmocka_unit_test(the_latest_value_counts_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
