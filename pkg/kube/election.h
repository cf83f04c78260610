/* Who may take a Lease, and what is written to take it. Pure. */
#pragma once

#include "json/json.h"

enum { KUBE_LEASE_SECONDS = 15 };

/* What a candidate has seen of a Lease. The zero value is nothing. */
typedef struct {
    cJSON *spec;
    int64_t seen_at; /* when it last changed, in milliseconds on the candidate's own clock */
} KubeElection;

/* Takes in the Lease as it now is. It is free if it has no holder, is ours, or has not changed for its duration. Its
 * renewTime is never compared with our clock, which may differ from the holder's. */
bool kube_election_observe(KubeElection *election, const cJSON *lease, const char *identity, int64_t monotonic);
void kube_election_done(KubeElection *election);

/* Rewrite the Lease's spec, to take or renew it and to give it up. */
void kube_election_claim(cJSON *lease, const char *identity, int64_t microseconds);
void kube_election_resign(cJSON *lease);
