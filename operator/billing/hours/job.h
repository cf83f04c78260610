/* One try at one hour: prepared from the ledger, measured on a thread of its own, and then settled (settle.h). */
#pragma once

#include <stdatomic.h>

#include "base/thread.h"
#include "billing/attribute/describe.h"
#include "billing/attribute/listings.h"
#include "billing/hours/billing.h"
#include "billing/meter/measure.h"
#include "billing/price/terms.h"
#include "kube/client.h"

typedef struct {
    Arena arena;
    Hour hour; /* as it was when the job began */
    Terms terms;
    bool reprice; /* it only prices the stored usage again, and has no thread */
    bool own;     /* it is of the operator's own cluster */
    Recipe recipe;
    bool frozen; /* the method now has another unit, so this is the recipe that the hour was opened with */
    bool from_source, enforced;  /* as in Measurement */
    const char *former_selector; /* of the stored result, if a correction measures it again with another; else NULL */
    bool outdated;               /* a spec has changed since it began, perhaps to mend what it is about to fail on */
    bool abandoned;              /* the ledger that it was prepared from has been closed */

    /* The thread's, until `finished`. */
    Usage usage;
    Usage unnarrowed; /* what `former_selector` gives now */
    Description description;
    Rewrite rewrite;
    Error error;
    atomic_bool finished;

    const Settings *settings;
    KubeClient *client;
    ListingCache *listings;
    const Waker *waker;
    pthread_t thread;
    bool threaded;
} Job;

/* NULL if the hour is no longer due. Within a transaction. */
Job *job_prepare(const Billing *billing, HourId id);
/* Raises `waker` when the job has finished. */
void job_start(Job *job, KubeClient *client, ListingCache *listings, const Waker *waker);
/* Waits for its thread. */
void job_freep(Job **pointer);
