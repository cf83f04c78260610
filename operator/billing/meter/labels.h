/* Price labels: the series labels that start with "label_", less that prefix. */
#pragma once

#include "base/map.h"
#include "prom/series.h"

enum { PRICE_LABELS_LIMIT = 16 * 1024 }; /* bytes of one resource's labels */

/* Equal sets are one object, because thousands of resources share a handful. */
typedef struct {
    Pairs pairs; /* sorted */
    const char *json;
} LabelSet;

/* The zero value is empty. */
typedef struct {
    Arena arena;
    Map sets;
} LabelSets;

/* The labels that a resource has been seen with so far. The zero value is none. */
typedef struct {
    const LabelSet *set;
    int64_t first, last; /* the times of the first and last point of the series that gave them */
} Labelling;

/* Takes in one more series of a resource. The labels seen last count. Series that end together are merged, and where
 * they disagree the one that began later wins: the other may only be lingering in Prometheus's lookback. */
int labelling_add(Labelling *labelling, LabelSets *sets, const PromSeries *series, Error *error);
void label_sets_done(LabelSets *sets);
