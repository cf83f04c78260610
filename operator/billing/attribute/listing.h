/* What one metric of kube-state-metrics said of each object in an hour, however it was scraped. Pure. */
#pragma once

#include "base/map.h"
#include "base/timestamp.h"
#include "prom/prom.h"

/* Exporters are scraped at different moments, so a pod may have usage in an hour and be listed only just outside it. */
enum { LISTING_MARGIN = 5 * MINUTE };

typedef enum {
    LISTING_POD_INFO,
    LISTING_POD_OWNER,
    LISTING_REPLICASET_OWNER,
    LISTING_JOB_OWNER,
    LISTING_POD_LABELS,
    LISTING_NODE_LABELS,
    LISTING_NAMESPACE_LABELS,
    LISTING_NAMESPACE_ANNOTATIONS,
    LISTING_KINDS
} ListingKind;

/* An object's values are by number. Labels and annotations have one for each of the listing's keys, and the other kinds
 * have these. An owner is "Kind/name". */
enum { VALUE_OWNER, VALUE_NODE };

typedef struct {
    Arena arena;
    ListingKind kind;
    int64_t hour;
    Strings keys;      /* as Kubernetes spells them */
    Strings spellings; /* SPELLINGS for each key */
    Map objects;
    bool labelled;         /* some series had a label or annotation, whether or not it is of the keys */
    const char *ambiguous; /* an object on which two keys are spelt as one of ours, or NULL */
    Error failure;         /* of its query */
    Buffer key;
} Listing;

/* It keeps no reference to `keys`. */
Listing listing_new(ListingKind kind, int64_t hour, const Strings *keys);
const char *listing_metric(ListingKind kind);
/* The flag of kube-state-metrics that makes it export these keys. */
const char *listing_allowlist(ListingKind kind, const Strings *keys, Arena *arena);
/* The query whose series are to be added. */
PromRange listing_range(Listing *listing);
void listing_add(Listing *listing, const PromSeries *series);
void listing_done(Listing *listing);

typedef struct Candidate Listed;

/* NULL if the object was not listed. `namespace` is "" for a node or a namespace. */
const Listed *listing_find(const Listing *listing, const char *namespace, const char *name);
/* The latest in the hour, or "". */
const char *listed_value(const Listed *listed, size_t number);
