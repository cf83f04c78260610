/* Keeps each BillingItem's PrometheusRule and slark ConfigMaps as its spec says, as far as the roles go, and writes
 * its observedGeneration, generated, claims, Ready and Stalled. */
#pragma once

#include "runtime/environment.h"

typedef struct RenderController RenderController;

RenderController *render_controller_start(Environment *environment);
/* After stop_request() and environment_join(). Accepts NULL. */
void render_controller_free(RenderController *controller);
