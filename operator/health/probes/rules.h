/* Does Prometheus evaluate an item's records, and nobody else's of the same name? */
#pragma once

#include "billing/plan/plan.h"
#include "health/probes/finding.h"
#include "health/probes/probe.h"

typedef struct {
    const RuleList *list;
    const Verdicts *verdicts; /* they say which item writes a shared record */
    /* Of the records that no listed rule writes: */
    Strings recorded;    /* those that have series */
    Strings dormant;     /* those that have none, and whose expr gives none either */
    const char *failure; /* of a query that was to tell, or NULL */
    bool no_crd;         /* the cluster has no PrometheusRules */
    Selection selection;
} RuleEvidence;

/* Pure. A warning means that it cannot be told. */
Finding rules_judge(const BillingItem *item, RuleEvidence evidence, const Settings *settings, Arena *arena);
/* Asks the operator's own Prometheus. The message lives until the round ends. */
Finding rules_check(Probes *probes, const Plan *plan, const BillingItem *item, bool no_crd);
