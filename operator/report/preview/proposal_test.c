#include "report/preview/proposal.h"

#include "base/testing.h"

static const char *model_for(const Proposal *proposal, const Map *billers, const char *biller, const char *cluster)
{
    const CostModel *model;
    Error error;
    assert_ok(proposal_model(proposal, billers, &(Hour){.id.cluster = cluster, .biller = biller}, &model, &error),
              &error);
    return model ? model->name : "";
}

TEST(an_hour_goes_to_the_model_that_has_its_cluster)
{
    const CostModel own = {.name = "own"}, far = {.name = "far", .clusters = {&(Cluster){.name = "edge"}, 1, 0}};
    const Proposal proposal = {.models = {(const CostModel *[]){&own, &far}, 2, 0}};
    BillerHistory east = {.aliases = {&(Alias){ALIAS_CLUSTER, "edge", "rim", 1}, 1, 0}};
    AUTO(map_done) Map billers = {0};
    map_entry(&billers, "east")->value = &east;

    assert_string_equal(model_for(&proposal, &billers, "east", "edge"), "far");
    assert_string_equal(model_for(&proposal, &billers, "east", "rim"), "far");
    assert_string_equal(model_for(&proposal, &billers, "east", "other"), "");
    assert_string_equal(model_for(&proposal, &billers, "west", "west"), "own");

    east.models = (Strings){(const char *[]){"own"}, 1, 0};
    assert_string_equal(model_for(&proposal, &billers, "east", "east"), "own");
    assert_string_equal(model_for(&proposal, &billers, "west", "west"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_hour_goes_to_the_model_that_has_its_cluster)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
