/* The operator's way to its Prometheus, as a CostModel's cluster has to state it. Pure. */
#pragma once

#include "api/costmodel.h"
#include "runtime/settings.h"

/* All of it lies in the arena, and it has no selector. Nothing that may be a credential is in it: `warnings` gets what
 * a person has to add. */
Endpoint remote_endpoint(const Settings *settings, Arena *arena, Strings *warnings);
