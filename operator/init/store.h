/* The first look at a store: when it last had anything that the catalog reads, and of which clusters. */
#pragma once

#include "init/catalog.h"
#include "init/scan.h"

/* dcgm-exporter's gauges that the catalog does not read, for one that was set to export none that it does. */
extern const char *const SPARE_GAUGES[4];

/* Sets the scanner's `large`, moves its `until` back if the store has nothing recent, and appends a Site with a name
 * and a selector for each cluster. `own_name` is that of the operator's. */
int store_find_sites(Scanner *scanner, const Catalog *catalog, const char *own_name, Sites *sites, Error *error);
/* Appends a line for each item, with the metrics that show its source. */
void store_describe_search(const Catalog *catalog, Buffer *out);
