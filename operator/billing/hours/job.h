/* One try at one hour: prepared from the ledger, measured on a thread of its own, and then settled (settle.h). */
#pragma once

#include <stdatomic.h>

#include "base/crypto.h"
#include "base/thread.h"
#include "billing/attribute/describe.h"
#include "billing/attribute/listings.h"
#include "billing/hours/billing.h"
#include "billing/meter/measure.h"
#include "billing/meter/survey.h"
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
    int64_t began;
    HourRun run;     /* its hour, and the due ones beside it that may turn out as empty */
    bool probes;     /* see probes.h */
    Digest expected; /* the probe's answer when the hour was last measured, or empty */

    /* The thread's, until `finished`. */
    Usage usage;
    Usage unnarrowed; /* what `former_selector` gives now */
    Description description;
    Rewrite rewrite;
    bool listing_failed;
    Digest answer;  /* of the probe, or empty */
    bool unchanged; /* that is as expected, so nothing was measured */
    bool *silent;   /* for each of `run`: it has no sample, as this hour, and so the same usage; or NULL */
    Error error;
    atomic_bool finished;

    size_t swept; /* how many other hours were settled with it */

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
