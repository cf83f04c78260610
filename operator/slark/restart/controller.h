/* Restarts slark's agents and servers when their ConfigMaps change, as far as the roles go, and writes each
 * BillingItem's condition SlarkReloaded. */
#pragma once

#include "runtime/environment.h"

typedef struct RestartController RestartController;

RestartController *restart_controller_start(Environment *environment);
/* After stop_request() and environment_join(). Accepts NULL. */
void restart_controller_free(RestartController *controller);
