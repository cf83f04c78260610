/* Leader election on a Lease.
 *
 * A Lease cannot fence. Instead each renewal moves the process's stop deadline (base/thread.h) to a moment well before
 * anyone else may take over. A leader that wakes from a pause is then already stopping, and every request and commit
 * refuses to begin, before any thread has had to notice. */
#pragma once

#include "kube/client.h"

typedef struct {
    KubeClient *client;
    const char *namespace, *name, *identity;
    /* Told after each try: who holds the Lease, or else why that is not known. */
    void (*on_try)(void *context, const char *holder, const Error *error);
    void *context;
} KubeLeaseOptions;

typedef struct KubeLease KubeLease;

/* The options' text must outlive it. */
KubeLease *kube_lease_new(const KubeLeaseOptions *options);
/* Waits for the Lease, and then renews it on a thread of its own. False if a stop is requested first. */
bool kube_lease_acquire(KubeLease *lease);
/* After a stop, and once all work has ended: hands the Lease on. Fails if it had been lost, which caused the stop. */
int kube_lease_release(KubeLease *lease, Error *error);
void kube_lease_freep(KubeLease **pointer);
