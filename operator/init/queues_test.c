#include "init/queues.h"

#include "base/testing.h"
#include "health/probes/finding.h"

/* "a=12 b=30" has a hold 1 and then 2 GPUs, and b 3 and then none. Gives "leaves / parents". */
static const char *divide(const char *figures, const Pairs *objects, Arena *arena)
{
    AUTO(sites_done) Sites sites = {0};
    Site *site = ARRAY_PUSH(&sites);
    for (char *rest = arena_strdup(arena, figures), *held; (held = strsep(&rest, " "));) {
        Pair name = {"queue_name", strsep(&held, "=")};
        float *values = arena_alloc(arena, RECENT_STEPS, sizeof *values);
        for (size_t step = 0; held[step]; step++)
            values[step] = (float)(held[step] - '0');
        *ARRAY_PUSH(&site->queues) = (Track){pairs_copy(&(Pairs){.items = &name, .count = 1}, arena), .values = values};
    }
    AUTO(hierarchy_done) Hierarchy hierarchy = {0};
    hierarchy_add(&hierarchy, site, objects, arena);
    return arena_printf(arena, "%s / %s%s", names_join(&hierarchy.leaves, "", arena),
                        names_join(&hierarchy.parents, "", arena), hierarchy.guessed ? "?" : "");
}

TEST(a_queue_that_holds_the_sum_of_others_is_a_parent)
{
    static const char *const cases[][2] = {
        {"a=1", "a / ?"},
        {"a=12 b=21 c=40", "a, b, c / ?"},
        {"a=12 b=21 top=33", "a, b / top?"},
        {"a=2 b=2 top=4", "a, b / top?"},
        {"a=10 b=02 c=31 d=11 x=12 y=42 top=54", "a, b, c, d / top, x, y?"},
        {"default-queue=13 default-parent-queue=13", "default-queue / default-parent-queue?"},
        {"a=1 idle=0 dept-idle=0 root=1", "a, idle / dept-idle, root?"},
        {"a=11111111112222222222 b=33333333333333333333 top=44444444444555555555", "a, b / top?"},
    };
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], divide(cases[i][0], &(Pairs){0}, &arena), cases[i][1]);
}

TEST(the_clusters_own_queues_decide_if_they_are_those_that_were_seen)
{
    Pair listed[] = {{"a", "top"}, {"b", "top"}, {"c", "top"}, {"top", ""}};
    const Pairs objects = {.items = listed, .count = COUNT_OF(listed)};
    AUTO(arena_done) Arena arena = {0};
    assert_string_equal(divide("a=1 b=2 c=3", &objects, &arena), "a, b, c / top");
    assert_string_equal(divide("a=1 b=2 other=3", &objects, &arena), "a, b / other?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_queue_that_holds_the_sum_of_others_is_a_parent),
        cmocka_unit_test(the_clusters_own_queues_decide_if_they_are_those_that_were_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
