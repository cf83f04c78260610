/* Can a method be metered right now? It looks as the meter would: at the recorded series, and failing that through the
 * expanded rules. Messages live until the round ends. */
#pragma once

#include "billing/plan/plan.h"
#include "health/probes/finding.h"
#include "health/probes/probe.h"

/* From best to worst. */
typedef enum { METRICS_FOUND, METRICS_IDLE, METRICS_MISSING } Presence;

/* One method on one cluster. */
typedef struct {
    const Method *method;
    const Cluster *cluster;
    const CostModel *model; /* that prices it there, or NULL */
    Probe *probe;
    Recipe live;     /* the form that answered: as written, or expanded */
    Recipe expanded; /* the form that names the exporter's own metrics */
    Presence presence;
    Finding finding;
} Reading;

typedef ARRAY(Reading) Readings;

const char *presence_name(Presence presence);

/* Reads each enabled method on every cluster where it is priced, or else on the operator's own. */
Readings metrics_read(Probes *probes, const Plan *plan, const BillingItem *item);
/* As probe_group(), for another of the method's queries in its two forms. It may use a record that is not running,
 * though the usage query does not. */
const Answer *reading_group(const Reading *reading, const char *live, const char *expanded, const Pairs *columns);
/* Pure. Is a priced method Missing, or every method? */
bool metrics_missing(const Readings *readings);
