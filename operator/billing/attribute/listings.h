/* Asks for listings, and shares them, so that the methods of one cluster and hour ask for each only once. */
#pragma once

#include "base/thread.h"
#include "billing/attribute/listing.h"

typedef struct SharedListing SharedListing;
typedef ARRAY(SharedListing *) SharedListings;

/* Start with {.mutex = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t mutex;
    SharedListings entries; /* oldest first */
} ListingCache;

/* Drops those that nobody holds. An hour that is tried again is then asked for again. */
void listing_cache_clear(ListingCache *cache);

/* Where a store holds several clusters, the label that tells them apart and the one that is wanted. As with usage, a
 * series without the label is of every cluster. */
typedef struct {
    const char *label, *name;
} ListingCluster;

/* The listings that one thread holds. Start with all but `held` and `failed`. */
typedef struct {
    ListingCache *cache;
    const Prom *prom;
    const char *source; /* equal only if `prom` gives the same series */
    int64_t hour;
    ListingCluster cluster; /* may be left out */
    SharedListings held;
    bool failed; /* the query of one of them has */
} ListingLoan;

/* As Inquiry.list, with a loan for its context. It waits for another thread that is asking for the same. */
const Listing *listing_borrow(void *context, ListingKind kind, const Strings *keys);
void listing_loan_done(ListingLoan *loan);
