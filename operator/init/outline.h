/* Decides what the file holds: what is priced on which clusters from when, and the items' parameters. Pure. */
#pragma once

#include "init/catalog.h"
#include "init/objects.h"
#include "init/site.h"

typedef struct {
    OfferKind offer;
    int64_t from;
    Map kinds; /* as in a Sighting */
} OutlinePrice;

/* A price holds on all of a model's clusters, and would give NoData where its source is missing. So clusters share a
 * model only if they have the same sources from the same hours. */
typedef struct {
    ARRAY(const Site *) sites;
    ARRAY(OutlinePrice) prices;
    int64_t bill_from;
} OutlineModel;

typedef struct {
    const CatalogItem *item;
    Tuning tuning;
} OutlineItem;

typedef struct {
    Arena arena;
    ARRAY(OutlineModel) models; /* none if there is nothing to bill */
    ARRAY(OutlineItem) items;
    Strings warnings;  /* what a person must see to, or the bill may be wrong */
    Strings omissions; /* what was left out on purpose */
} Outline;

/* The outline refers to the arguments. */
Outline outline_make(const Sites *sites, const Catalog *catalog, const ClusterObjects *objects, int64_t now);
void outline_done(Outline *outline);
