#include "billing/attribute/listings.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    FRESH_MS = 60000,
    /* The lanes of a cluster go through a backlog side by side, so a few hours are enough. */
    KEPT_OF_A_SOURCE = 2 * LISTING_KINDS,
};

struct SharedListing {
    /* Under the cache's mutex. */
    char *source, *key;
    int64_t made; /* monotonic */
    int holders;

    pthread_mutex_t asking;
    bool asked;
    Listing listing; /* constant once asked */
};

typedef struct {
    Listing *listing;
    ListingCluster cluster;
} Asking;

static int on_series(void *context, const PromSeries *series, Error *error)
{
    (void)error;
    const Asking *asking = context;
    const char *named = text_empty(asking->cluster.label) ? NULL : pairs_get(&series->labels, asking->cluster.label);
    if (text_empty(named) || text_equal(named, asking->cluster.name))
        listing_add(asking->listing, series);
    return 0;
}

static Listing ask(const ListingLoan *loan, ListingKind kind, const Strings *keys)
{
    Listing listing = listing_new(kind, loan->hour, keys);
    Error error;
    if (prom_query_range(loan->prom, listing_range(&listing), on_series, &(Asking){&listing, loan->cluster}, &error) <
        0)
        listing.failure = error;
    return listing;
}

static void entry_free(SharedListing *entry)
{
    listing_done(&entry->listing);
    pthread_mutex_destroy(&entry->asking);
    free(entry->source);
    free(entry->key);
    free(entry);
}

static bool is_fresh(const SharedListing *entry)
{
    return clock_monotonic() - entry->made < FRESH_MS;
}

/* Drops what is stale, and the oldest of the source past its share. Without a source it drops all that it can. */
static void evict(ListingCache *cache, const char *source)
{
    size_t of_source = 0, kept = 0;
    ARRAY_FOREACH (entry, &cache->entries)
        of_source += text_equal((*entry)->source, source);
    ARRAY_FOREACH (entry, &cache->entries) {
        bool surplus = text_equal((*entry)->source, source) && of_source-- >= KEPT_OF_A_SOURCE;
        if (!(*entry)->holders && (!source || surplus || !is_fresh(*entry)))
            entry_free(*entry);
        else
            cache->entries.items[kept++] = *entry;
    }
    cache->entries.count = kept;
    if (!kept)
        array_done(&cache->entries);
}

void listing_cache_clear(ListingCache *cache)
{
    LOCKED(&cache->mutex);
    evict(cache, NULL);
}

static SharedListing *hold(ListingCache *cache, const char *source, const char *key)
{
    LOCKED(&cache->mutex);
    ARRAY_FOREACH (entry, &cache->entries)
        if (text_equal((*entry)->key, key) && text_equal((*entry)->source, source) && is_fresh(*entry)) {
            (*entry)->holders++;
            return *entry;
        }
    evict(cache, source);
    SharedListing *entry = *ARRAY_PUSH(&cache->entries) = xcalloc(1, sizeof *entry);
    *entry = (SharedListing){xstrdup(source), xstrdup(key), clock_monotonic(), 1, .asking = PTHREAD_MUTEX_INITIALIZER};
    return entry;
}

const Listing *listing_borrow(void *context, ListingKind kind, const Strings *keys)
{
    ListingLoan *loan = context;
    AUTO(buffer_done) Buffer key = {0};
    buffer_printf(&key, "%" PRId64 " %s", loan->hour, listing_metric(kind));
    if (!text_empty(loan->cluster.label))
        buffer_printf(&key, " %s=%s", loan->cluster.label, loan->cluster.name);
    ARRAY_FOREACH (label, keys)
        buffer_printf(&key, " %s", *label);

    SharedListing *entry = *ARRAY_PUSH(&loan->held) = hold(loan->cache, loan->source, key.data);
    LOCKED(&entry->asking);
    if (!entry->asked)
        entry->listing = ask(loan, kind, keys);
    entry->asked = true;
    loan->failed |= entry->listing.failure.kind != 0;
    return &entry->listing;
}

void listing_loan_done(ListingLoan *loan)
{
    LOCKED(&loan->cache->mutex);
    ARRAY_FOREACH (entry, &loan->held)
        (*entry)->holders--;
    array_done(&loan->held);
}
