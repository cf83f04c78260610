#include "billing/plan/testing.h"

TEST(a_price_that_does_not_resolve_stops_no_other)
{
    static const struct {
        const char *spec, *reason;
        bool stalled;
    } cases[] = {
        {"prices: [" PRICE(A) ", " PRICE(Typo) "]", "UnresolvedPrice", true},
        {"prices: [" PRICE(A) ", {item: later, method: B, price: 1}]", "UnresolvedPrice", false},
        {"prices: [" PRICE(A) ", " PRICE(B) ", {item: gpu, method: B, from: 2027-01-01, price: -1}]", "InvalidSpec",
         true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(world_done) World world = world_of(testing_model("m", cases[i].spec), NULL);
        const ModelPlan *planned = plan_model(&world.plan, "m");
        assert_string_equal(planned->reason, cases[i].reason);
        assert_int_equal(planned->stalled, cases[i].stalled);
        assert_int_equal(planned->priced.count, 2);
        assert_ptr_equal(planned->priced.items[0].method, billing_item_method(world.item, "A"));
        assert_null(planned->priced.items[1].method);
    }
}

TEST(a_cluster_stays_with_its_holder_and_else_goes_to_the_oldest)
{
    for (int young_holds = 0; young_holds < 2; young_holds++) {
        CostModel *young = testing_model("a", ""), *old = testing_model("b", "");
        young->created += HOUR;
        young->held_clusters = (Strings){(const char *[]){"east"}, (size_t)young_holds, 0};
        AUTO(world_done) World world = world_of(young, old);
        const ModelPlan *winner = &world.plan.models.items[!young_holds],
                        *loser = &world.plan.models.items[young_holds];
        assert_int_equal(winner->metered.count, 1);
        assert_null(winner->reason);
        assert_int_equal(loser->metered.count, 0);
        assert_string_equal(loser->reason, "Conflict");
    }
}

TEST(another_cluster_is_metered_only_through_its_own_prometheus)
{
    AUTO(world_done)
    World world = world_of(
        testing_model(
            "m", "clusters: [{name: east}, {name: west}, {name: edge, prometheus: {url: 'https://edge.example'}}]"),
        NULL);
    assert_non_null(plan_cluster(&world.plan, "east"));
    assert_non_null(plan_cluster(&world.plan, "edge"));
    assert_null(plan_cluster(&world.plan, "west"));
    assert_int_equal(world.plan.models.items->held_clusters.count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_price_that_does_not_resolve_stops_no_other),
        cmocka_unit_test(a_cluster_stays_with_its_holder_and_else_goes_to_the_oldest),
        cmocka_unit_test(another_cluster_is_metered_only_through_its_own_prometheus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
