/* Do a query's series have the labels that its mappers name, and are they of this cluster? */
#pragma once

#include "health/probes/finding.h"
#include "health/probes/probe.h"

/* How the series of one cluster fit the mappers. The lists are joined, and never NULL. */
typedef struct {
    const char *failure; /* of the query, or NULL */
    bool malformed;
    bool any;      /* there are series that the meter would keep */
    bool nameless; /* some of them lack the name label */
    bool any_namespace, any_project, any_cluster;
    const char *other_clusters;
    const char *labels; /* those of one series; gathered only if a mapper does not fit */
} Mapping;

/* The result lies in the probe's arena. */
Mapping mapping_gather(Probe *probe, const MappedQuery *query, const char *cluster);
/* Pure; for a query that did not fail. `field` is "usage" or "labels". */
Finding mapping_judge(const Mapping *mapping, const Mappers *mappers, const char *field, const char *cluster,
                      Arena *arena);
