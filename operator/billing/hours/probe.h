/* Sums up, for little, all that a measurement of an hour would read. */
#pragma once

#include "base/crypto.h"
#include "ledger/format/recipe.h"
#include "ledger/hours.h"
#include "prom/prom.h"

/* As in a Job. */
typedef struct {
    const Hour *hour;
    const Recipe *recipe;
    const Dimensions *dimensions;
    bool own, from_source, enforced;
} HourProbe;

/* Empty if it cannot tell, or fails. */
Digest hour_probe(const HourProbe *probe, const Prom *prom);
