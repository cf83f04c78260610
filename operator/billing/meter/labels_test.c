#include "billing/meter/labels.h"

#include "billing/meter/testing.h"

static int add(Labelling *labelling, LabelSets *sets, const char *words, Error *error)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(prom_series_done) PromSeries series = testing_series(words, &arena);
    return labelling_add(labelling, sets, &series, error);
}

TEST(the_latest_labels_count_in_either_order_of_arrival)
{
    static const char *const cases[][3] = {
        {"label_m=old label_gone=x 1 1", "label_m=new _ _ 1", "{\"m\":\"new\"}"},
        {"label_m=long 1 1 1", "label_m=brief _ 1", "{\"m\":\"long\"}"},
        {"label_m=lingers label_a=x 1 1", "label_m=new _ 1", "{\"a\":\"x\",\"m\":\"new\"}"},
        {"label_z=\" pod=p 1", "label_=x label_empty= 1", "{\"z\":\"\\\"\"}"},
        {"label_m=b 1", "label_m=a 1", "{\"m\":\"a\"}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t first = 0; first < 2; first++) {
            AUTO(label_sets_done) LabelSets sets = {0};
            Labelling labelling = {0};
            Error error;
            assert_ok(add(&labelling, &sets, cases[i][first], &error), &error);
            assert_ok(add(&labelling, &sets, cases[i][1 - first], &error), &error);
            assert_string_equal(labelling.set->json, cases[i][2]);
        }
    }
}

TEST(labels_past_the_limit_are_refused)
{
    AUTO(label_sets_done) LabelSets sets = {0};
    AUTO(arena_done) Arena arena = {0};
    Error error;
    assert_fails(add(&(Labelling){0}, &sets, arena_printf(&arena, "label_m=%016384d 1", 0), &error), &error, "16 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_latest_labels_count_in_either_order_of_arrival),
        cmocka_unit_test(labels_past_the_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
