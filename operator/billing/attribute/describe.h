/* Joins what kube-state-metrics says to an hour's usage: nodes, workloads, the labels that dimensions read, and the
 * projects of another cluster. Pure: it is handed each listing that it turns out to need. */
#pragma once

#include "api/costmodel.h"
#include "billing/attribute/listing.h"
#include "ledger/format/usage.h"

typedef struct {
    const Dimensions *dimensions;
    bool remote;               /* it is not the operator's own cluster, whose namespaces the ledger knows */
    const char *project_label; /* of a remote cluster, if the usage names no project; else NULL */
    /* Called at most once for each kind. A listing whose query failed says so, and is not read. */
    const Listing *(*list)(void *context, ListingKind kind, const Strings *keys);
    void *context;
} Inquiry;

/* Of the keys of the dimensions' sources. Its text lies in the usage. */
typedef struct {
    Strings read;
    Pairs unread; /* each with the cause */
} Description;

/* For any kind but SOURCE_VALUE. */
ListingKind listing_of_source(SourceKind kind);

Description usage_describe(Usage *usage, const Inquiry *inquiry);
void description_done(Description *description);
