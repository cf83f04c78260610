#include "kube/election.h"

#include "base/testing.h"

TEST(a_lease_is_free_only_after_it_has_not_changed_for_its_duration)
{
    AUTO(kube_election_done) KubeElection election = {0};
    AUTO(json_freep) cJSON *lease = cJSON_CreateObject();
    kube_election_claim(lease, "first", 1); /* by its own clock, it expired decades ago */

    assert_false(kube_election_observe(&election, lease, "second", 100000));
    assert_false(kube_election_observe(&election, lease, "second", 114999));
    kube_election_claim(lease, "first", 2);
    assert_false(kube_election_observe(&election, lease, "second", 115000));
    assert_true(kube_election_observe(&election, lease, "first", 115000));
    assert_true(kube_election_observe(&election, lease, "second", 130000));

    kube_election_resign(lease);
    assert_true(kube_election_observe(&election, lease, "second", 130001));
}

TEST(a_renewal_keeps_the_acquire_time_and_a_takeover_is_counted)
{
    AUTO(json_freep) cJSON *lease = cJSON_CreateObject();
    kube_election_claim(lease, "first", 1000007);
    kube_election_claim(lease, "first", 3000000);
    assert_string_equal(json_string(lease, "spec.acquireTime"), "1970-01-01T00:00:01.000007Z");
    assert_string_equal(json_string(lease, "spec.renewTime"), "1970-01-01T00:00:03.000000Z");
    assert_int_equal(json_integer(lease, "spec.leaseTransitions", -1), 0);

    kube_election_claim(lease, "second", 60000000);
    assert_string_equal(json_string(lease, "spec.acquireTime"), "1970-01-01T00:01:00.000000Z");
    assert_int_equal(json_integer(lease, "spec.leaseTransitions", -1), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lease_is_free_only_after_it_has_not_changed_for_its_duration),
        cmocka_unit_test(a_renewal_keeps_the_acquire_time_and_a_takeover_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
