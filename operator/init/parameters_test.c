#include "init/parameters.h"

#include "base/testing.h"

static const char *describe(Tuning *tuning, Arena *arena)
{
    const char *text = tuning->bridge ? duration_format(tuning->bridge).text : "-";
    text = arena_strdup(arena, text);
    ARRAY_FOREACH (parameter, &tuning->parameters)
        text = arena_printf(arena, "%s %s=%s", text, parameter->name, parameter->value);
    array_done(&tuning->parameters);
    return text;
}

TEST(windows_grow_only_where_the_scrapes_need_it)
{
    static const struct {
        int64_t slowest, windowed;
        const char *expected;
    } cases[] = {
        {0, 0, "-"},
        {60, 60, "-"},
        {120, 30, "-"},
        {120, 120, "- window=3m"},
        {150, 60, "- gapWindow=3m45s"},
        {180, 180, "7m30s window=7m30s gapWindow=7m30s"},
    };
    AUTO(catalog_done) Catalog catalog = catalog_load();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Tuning tuning = {0};
        parameters_of_scrapes(cases[i].slowest, cases[i].windowed, catalog_item(&catalog, "npu"), &catalog.arena,
                              &tuning);
        assert_string_equal(describe(&tuning, &catalog.arena), cases[i].expected);
    }
}

TEST(quota_keys_are_taken_from_one_side)
{
    static const struct {
        OfferKind offer;
        const char *keys[3], *expected;
    } cases[] = {
        {OFFER_HAMI, {"requests.cpu"}, "-"},
        {OFFER_HAMI, {"requests.nvidia.com/gpumem", "limits.nvidia.com/gpumem"}, "-"},
        {OFFER_HAMI,
         {"limits.nvidia.com/gpumem", "limits.nvidia.com/gpumem-percentage"},
         "- quotaResource=limits[.]nvidia[.]com/gpumem"},
        {OFFER_VGPU, {"requests.nvidia.com/gpumem", "limits.nvidia.com/gpumem"}, "-"},
        {OFFER_NPU,
         {"requests.huawei.com/Ascend910B4-1", "requests.huawei.com/Ascend310P", "requests.huawei.com/Ascend310P-core"},
         "- quotaResource=requests[.]huawei[.]com/Ascend310P|requests[.]huawei[.]com/Ascend910B4-1"},
        {OFFER_MIG, {"requests.nvidia.com/gpu"}, "-"},
    };
    AUTO(catalog_done) Catalog catalog = catalog_load();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(sites_done) Sites sites = {0};
        Site *site = ARRAY_PUSH(&sites);
        for (size_t key = 0; key < COUNT_OF(cases[i].keys) && cases[i].keys[key]; key++)
            *ARRAY_PUSH(&site->quota_keys) = cases[i].keys[key];
        const Offer *offer = &OFFER_TABLE[cases[i].offer];
        Tuning tuning = {0};
        parameters_of_quota(&sites, offer, catalog_item(&catalog, offer->item), &catalog.arena, &tuning.parameters);
        assert_string_equal(describe(&tuning, &catalog.arena), cases[i].expected);
    }
}

TEST(a_name_stays_text_in_a_pattern)
{
    const char *names[] = {"team-a", "a.b", "\"|$(x)\\"};
    AUTO(arena_done) Arena arena = {0};
    assert_string_equal(pattern_of(&(Strings){.items = names, .count = COUNT_OF(names)}, &arena),
                        "team-a|a[.]b|\\\\x22\\\\x7c\\\\x24\\\\x28x\\\\x29\\\\x5c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_grow_only_where_the_scrapes_need_it),
        cmocka_unit_test(quota_keys_are_taken_from_one_side),
        cmocka_unit_test(a_name_stays_text_in_a_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
