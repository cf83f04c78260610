#include "kube/election.h"

#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"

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
    /* The server takes exactly six decimals. */
    AUTO(buffer_done) Buffer now = {0};
    TimeText seconds = timestamp_format(microseconds / 1000000);
    buffer_printf(&now, "%.*s.%06dZ", (int)strlen(seconds.text) - 1, seconds.text, (int)(microseconds % 1000000));
    if (!text_equal(json_string(lease, "spec.holderIdentity"), identity)) {
        json_set_integer(lease, "spec.leaseTransitions", json_integer(lease, "spec.leaseTransitions", -1) + 1);
        json_set_string(lease, "spec.acquireTime", now.data);
    }
    json_set_string(lease, "spec.holderIdentity", identity);
    json_set_integer(lease, "spec.leaseDurationSeconds", KUBE_LEASE_SECONDS);
    json_set_string(lease, "spec.renewTime", now.data);
}

void kube_election_resign(cJSON *lease)
{
    json_set_string(lease, "spec.holderIdentity", "");
    json_set_integer(lease, "spec.leaseDurationSeconds", 1);
}
