/* One priced method on one cluster, which has an hour in the ledger for every hour that it is billed in. Pure. */
#pragma once

#include "billing/plan/identity.h"
#include "billing/plan/plan.h"

typedef struct {
    const CostModel *model;
    const Cluster *cluster;
    const PricedMethod *priced; /* it resolves */

    /* For billing_assign(): the ids of its stored recipe, and of the stored terms of the price that it last gave. */
    int64_t recipe, terms;
    const Price *price;
} Stream;

typedef ARRAY(Stream) Streams;

/* An hour that is to be stored with the recipe of `stream` and the terms of `price`. */
typedef struct {
    Hour hour;
    Stream *stream;
    const Price *price;
} Assignment;

typedef ARRAY(Assignment) Assignments;

/* Anything but LIKENESS_NONE makes it the stream's hour, so that no rename bills an hour again. */
Likeness stream_likeness(const Stream *stream, const Hour *hour, const Aliases *aliases);
/* A Pending hour of the stream, which is due when it ends. */
Assignment stream_new_hour(Stream *stream, const Price *price, int64_t start);
