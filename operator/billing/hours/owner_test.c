#include "billing/hours/owner.h"

#include "billing/plan/testing.h"

#define ON(cluster) "clusters: [{name: " #cluster "}], prices: [" PRICE(A) "]"

static const Aliases ALIASES = {&(Alias){ALIAS_CLUSTER, "east", "orient", AT(8)}, 1, 0};

/* The model "old" opened the hours, in USD. Each model in the table bills from 05:00. */
TEST(an_hour_is_its_openers_or_else_the_heirs)
{
    static const struct {
        const char *name, *model, *spec, *cluster, *currency;
        int hour;
        const char *owner;
    } cases[] = {
        {"the opener is there", "old", ON(east), "east", "USD", 6, "old"},
        {"even without the cluster", "old", ON(west), "east", "USD", 6, "old"},
        {"it was renamed", "new", ON(east), "east", "USD", 5, "new"},
        {"before the heir's billFrom", "new", ON(east), "east", "USD", 4, "old"},
        {"in another currency", "new", ON(east), "east", "EUR", 6, "old"},
        {"no model has the cluster", "new", ON(west), "east", "USD", 6, "old"},
        {"the cluster was renamed too", "new", ON(east), "orient", "USD", 7, "new"},
        {"and its name went to another", "new", ON(east), "orient", "USD", 8, "old"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(world_done) World world = world_of(testing_model(cases[i].model, cases[i].spec), NULL);
        const Succession succession = {&world.plan, (int64_t[]){AT(5)}, &(Billers){0}, &ALIASES};
        const Tenure tenure = {cases[i].cluster, "east", "old", "old", .from = AT(0), .to = AT(24)};
        Inheritance estate = owner_decide(&succession, &tenure, cases[i].currency);
        bool inherited = AT(cases[i].hour) >= estate.from && AT(cases[i].hour) < estate.to;
        assert_case(cases[i].name, inherited ? estate.heir : tenure.opener, cases[i].owner);
    }
}

TEST(one_operator_decides_for_each_cluster)
{
    static const struct {
        const char *cluster, *biller;
        bool ours;
    } cases[] = {
        {"east", "east", true},  {"east", "west", true},  {"orient", "west", true}, {"edge", "east", true},
        {"edge", "west", false}, {"west", "west", false}, {"west", "east", false},
    };
    const Billers billers = {(Biller[]){{.name = "east"}, {.name = "west"}}, 2, 0};
    const Succession succession = {&(Plan){.cluster_name = "east"}, NULL, &billers, &ALIASES};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Tenure tenure = {cases[i].cluster, cases[i].biller, .from = AT(0)};
        assert_int_equal(owner_is_ours_to_decide(&succession, &tenure), cases[i].ours);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_is_its_openers_or_else_the_heirs),
        cmocka_unit_test(one_operator_decides_for_each_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
