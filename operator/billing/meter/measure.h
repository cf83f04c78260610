/* Measures one hour: asks Prometheus, and feeds the tally. */
#pragma once

#include "billing/meter/recipe.h"
#include "ledger/format/usage.h"
#include "prom/prom.h"

typedef struct {
    const Recipe *recipe;
    const char *cluster;
    int64_t hour;
    bool from_source; /* ignore the recorded series, as the rule that wrote them may have been wrong */
} Measurement;

/* Reads the recorded series if they span the hour, and otherwise the exporter's own, through the expanded rules. */
int meter_measure(const Prom *prom, const Measurement *measurement, Usage *usage, Error *error);
