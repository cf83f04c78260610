/* Are a method's metrics in Prometheus right now? */
#pragma once

#include "meter/recipe.h"
#include "prom/prom.h"

/* From best to worst. */
typedef enum { METRICS_FOUND, METRICS_IDLE, METRICS_MISSING } Presence;

const char *presence_name(Presence presence);

/* Looks as the meter would: at the recorded series, and failing that through the expanded rules. */
int presence_probe(const Prom *prom, const Recipe *recipe, int64_t now, Presence *presence, Error *error);
