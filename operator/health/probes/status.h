/* The part of a BillingItem's status that says what Prometheus has. */
#pragma once

#include "health/probes/metrics.h"
#include "kube/informer.h"

/* Puts methods[].metrics, MetricsFound and RulesLoaded into `status`. Returns whether to look again soon. */
bool probes_status(Probes *probes, const Plan *plan, const KubeObject *object, cJSON *status);
