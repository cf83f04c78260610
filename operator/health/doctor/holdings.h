/* The pods and devices behind a method's resources. No mapper names them, so they are read from the exporter's own
 * series, by the labels that the known exporters use, and kept if they show in a billed resource. */
#pragma once

#include "health/probes/metrics.h"
#include "prom/selectors.h"

/* Longer than the usual scrape intervals, and well short of the 5 minutes for which an ended series may linger. */
#define RECENT "90s"

/* The keys are all that matters. The zero value is empty. */
typedef struct {
    Map pods;   /* "namespace/name", with * for a namespace that the exporter does not tell */
    Map recent; /* the pods that the exporter has named within the last scrape or so */
    Map devices;
    Map allotted; /* the devices that are billed on the word of an exporter other than dcgm-exporter */
} Holdings;

/* For a reading that is Found. Returns why they could not be read, or NULL. */
const char *holdings_gather(const Reading *reading, Holdings *holdings);
void holdings_done(Holdings *holdings);

/* Pure. */
bool selector_is_of_dcgm(const Selector *selector);
/* Pure. `pods` are those that exist. */
Finding holdings_judge_pods(const Holdings *holdings, const Map *pods, Arena *arena);
/* Pure. Do the units charge for the same thing? A device's memory and its cores are two; a whole device is both. */
bool units_overlap(const char *left, const char *right);
/* Pure. Is its price 0, and that of every override? */
bool tariff_is_free(const Tariff *tariff);
/* Pure. The devices that both hold, joined; or "". */
const char *holdings_shared(const Holdings *left, const Holdings *right, Arena *arena);
