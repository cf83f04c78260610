#include "kube/election.h"

#include "base/text.h"
#include "kube/microtime.h"

bool kube_election_observe(KubeElection *election, const cJSON *lease, const char *identity, int64_t monotonic)
{
    const cJSON *spec = json_member(lease, "spec");
    if (!json_equal(spec, election->spec)) {
        cJSON_Delete(election->spec);
        *election = (KubeElection){cJSON_Duplicate(spec, true), monotonic};
    }
    const char *holder = json_string(spec, "holderIdentity");
    return !*holder || text_equal(holder, identity) ||
           monotonic >= election->seen_at + 1000 * json_integer(spec, "leaseDurationSeconds", KUBE_LEASE_SECONDS);
}

void kube_election_done(KubeElection *election)
{
    json_freep(&election->spec);
}

void kube_election_claim(cJSON *lease, const char *identity, int64_t microseconds)
{
    TimeText now = kube_micro_time(microseconds);
    if (!text_equal(json_string(lease, "spec.holderIdentity"), identity)) {
        json_set_integer(lease, "spec.leaseTransitions", json_integer(lease, "spec.leaseTransitions", -1) + 1);
        json_set_string(lease, "spec.acquireTime", now.text);
    }
    json_set_string(lease, "spec.holderIdentity", identity);
    json_set_integer(lease, "spec.leaseDurationSeconds", KUBE_LEASE_SECONDS);
    json_set_string(lease, "spec.renewTime", now.text);
}

void kube_election_resign(cJSON *lease)
{
    json_set_string(lease, "spec.holderIdentity", "");
    json_set_integer(lease, "spec.leaseDurationSeconds", 1);
}
