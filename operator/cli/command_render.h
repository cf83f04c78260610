/* `slark-operator render`: checks BillingItems and CostModels, and prints what the items generate, with no cluster. */
#pragma once

#include "api/settings.h"
#include "base/error.h"

/* Prints the objects on stdout if all is well. Otherwise it prints every problem on stderr, as
 * "FILE:LINE: Kind name: message", and fails with a summary. Objects of other kinds are skipped. */
int command_render(const Strings *paths, const Placement *placement, Error *error);
