/* The catalog's parameters, from what was seen. Clusters share the items, so each value suits all of them. Pure. */
#pragma once

#include "init/catalog.h"
#include "init/site.h"

/* A regular expression of just these names, for a string in PromQL. */
const char *pattern_of(const Strings *names, Arena *arena);

/* Each appends those that need another value than the item's. */
void parameters_of_dcgm(const Sites *sites, const CatalogItem *item, Arena *arena, Pairs *parameters);
void parameters_of_quota(const Sites *sites, const Offer *offer, const CatalogItem *item, Arena *arena,
                         Pairs *parameters);
/* `slowest` and `windowed` are as in a Sighting. */
void parameters_of_scrapes(int64_t slowest, int64_t windowed, const CatalogItem *item, Arena *arena, Tuning *tuning);
