/* Turns the series of one hour into usage. Pure: the series may come in any order, from anywhere. */
#pragma once

#include "billing/meter/recipe.h"
#include "ledger/format/usage.h"
#include "prom/series.h"

enum {
    TALLY_RESOURCE_LIMIT = 1000000,         /* in one hour of one method */
    TALLY_NAME_LIMIT = 2048,                /* bytes of a name, namespace or project */
    TALLY_MEMORY_LIMIT = 384 * 1024 * 1024, /* bytes, roughly; the chart's memory limit follows from it */
};

/* Has it points, and does the cluster mapper, if there is one, give this cluster or none? */
bool series_is_of_cluster(const PromSeries *series, const Mappers *mappers, const char *cluster);

typedef struct Tally Tally;

/* The recipe and the cluster's name must outlive the tally. */
Tally *tally_new(const Recipe *recipe, const char *cluster, int64_t hour);
void tally_freep(Tally **pointer);

/* Each takes a series whose points lie on the hour's steps. */
int tally_add_usage(Tally *tally, const PromSeries *series, Error *error);
int tally_add_labels(Tally *tally, const PromSeries *series, Error *error);
void tally_add_coverage(Tally *tally, const PromSeries *series);

/* How much of one resource's usage filled one value of capacity.by: the sum of its points before that part, and with
 * it. */
typedef struct {
    Decimal before, after;
    const char *by; /* "" if the series lacks the label */
} Fill;

typedef ARRAY(Fill) Fills;

/* Appends to `fills`, if the recipe has a capacity; their text lies in the usage. A resource's project is "" unless a
 * mapper gave one. Call it once. */
int tally_finish(Tally *tally, Usage *usage, Fills *fills, Error *error);
