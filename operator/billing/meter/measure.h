/* Measures one hour: asks Prometheus, and feeds the tally. */
#pragma once

#include "billing/meter/recipe.h"
#include "billing/meter/rewrite.h"
#include "ledger/format/usage.h"
#include "prom/prom.h"

typedef struct {
    const Recipe *recipe;
    const char *cluster;
    int64_t hour;
    int64_t divisor;   /* of its terms, to whose rounding idle lines are fitted */
    bool needs_labels; /* the price has label overrides */
    bool enforced;     /* enforcedNamespaceLabel has been seen on the cluster during the hour, or after it */
    bool from_source;  /* ignore the recorded series, as the rule that wrote them may have been wrong */
} Measurement;

/* Reads the recorded series if they span the hour and their rules are loaded as we wrote them. Otherwise it reads the
 * exporter's own, through the expanded rules. Sets `rewrite` to what it has seen of the rules. */
int meter_measure(const Prom *prom, const Measurement *measurement, Usage *usage, Rewrite *rewrite, Error *error);
