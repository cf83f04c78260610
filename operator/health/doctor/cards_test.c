#include "health/doctor/cards.h"

#include "base/testing.h"

TEST(a_query_tells_which_kinds_of_card_it_reads)
{
    static const struct {
        const char *query;
        CardKinds kinds;
    } cases[] = {
        {"hami_vgpu_memory_allocated_bytes{note='DCGM_FI_DEV_FB_USED', GPU_I_ID=''}", {false, false}},
        {"DCGM_FI_DEV_FB_USED", {true, true}},
        {"dcgm_fb_used", {true, true}},
        {"{__name__=~'DCGM_FI_DEV_(FB_USED|FB_FREE)', GPU_I_ID=''} and DCGM_FI_DEV_SM_CLOCK", {true, false}},
        {"DCGM_FI_DEV_FB_USED{GPU_I_ID!=''}", {false, true}},
        {"DCGM_FI_DEV_FB_USED{GPU_I_ID=~'.+'}", {false, true}},
        {"DCGM_FI_DEV_FB_USED{GPU_I_ID!~'.+'} or DCGM_FI_DEV_FB_USED{GPU_I_ID='1'}", {true, true}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        CardKinds kinds = card_kinds_of(cases[i].query, &arena);
        assert_int_equal(kinds.whole, cases[i].kinds.whole);
        assert_int_equal(kinds.instances, cases[i].kinds.instances);
    }
}

TEST(a_busy_card_needs_a_pod_or_another_item)
{
    static struct {
        Card busy, named;
        CardKinds kinds;
        const char *warning;
    } cases[] = {
        {{"n", "a", ""}, {"n", "a", ""}, {true, true}, NULL},
        {{"n", "a", ""}, {"n", "b", ""}, {true, true}, ": a on n. "},
        {{"n", "a", ""}, {"m", "a", ""}, {true, true}, ": a on n. "},
        {{"", "a", ""}, {"", "b", ""}, {true, false}, ": a. "},
        {{"n", "a", ""}, {"n", "b", ""}, {false, true}, NULL},
        {{"n", "a", ""}, {"n", "a", "1"}, {true, true}, NULL},
        {{"n", "a", "1"}, {"n", "a", "1"}, {true, true}, NULL},
        {{"n", "a", "2"}, {"n", "a", "1"}, {false, true}, ": a instance 2 on n. "},
        {{"n", "a", "2"}, {"n", "a", "1"}, {true, false}, NULL},
        {{"n", "billed", ""}, {"n", "b", ""}, {true, true}, NULL},
        {{"n", "billed", "1"}, {"n", "b", ""}, {true, true}, NULL},
    };
    AUTO(map_done) Map billed = {0};
    map_entry(&billed, "billed");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        const Cards cards = {{.items = &cases[i].busy, .count = 1}, {.items = &cases[i].named, .count = 1}};
        Finding finding = cards_judge(&cards, cases[i].kinds, &billed, &arena);
        assert_int_equal(finding.severity, cases[i].warning ? SEVERITY_WARNING : SEVERITY_OK);
        if (cases[i].warning)
            assert_contains(finding.message, cases[i].warning);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_query_tells_which_kinds_of_card_it_reads),
                                       cmocka_unit_test(a_busy_card_needs_a_pod_or_another_item)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
