/* Asks Prometheus, after an edit and now and then after that (pace.h), about each BillingItem's metrics and rules, and
 * writes methods[].metrics and the conditions MetricsFound and RulesLoaded. */
#pragma once

#include "runtime/environment.h"

typedef struct ProbesController ProbesController;

/* NULL without the billing role. */
ProbesController *probes_controller_start(Environment *environment);
/* After stop_request() and environment_join(). Accepts NULL. */
void probes_controller_free(ProbesController *controller);
