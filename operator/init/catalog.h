/* The items of manifests/catalog as they were at build time, with their comments. Pure. */
#pragma once

#include "api/billingitem.h"

/* What is changed in an item. The zero value changes nothing. */
typedef struct {
    Pairs parameters; /* those that the item lacks are passed over */
    int64_t bridge;   /* seconds, or 0 */
    bool rules_optional;
} Tuning;

typedef struct {
    const char *name, *text; /* one YAML document */
    Pairs parameters;
} CatalogItem;

typedef struct {
    Arena arena;
    ARRAY(CatalogItem) items;
} Catalog;

Catalog catalog_load(void);
void catalog_done(Catalog *catalog);

/* The item must exist. */
const CatalogItem *catalog_item(const Catalog *catalog, const char *name);
/* Appends the item's document. Only the lines that the tuning names differ from the catalog's. */
void catalog_write(const CatalogItem *item, const Tuning *tuning, Buffer *out);
BillingItem *catalog_decode(const CatalogItem *item, const Tuning *tuning);
