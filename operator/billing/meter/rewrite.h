/* Has someone changed one of our rules on its way into Prometheus, as enforcedNamespaceLabel does? Its series are then
 * healthy and wrong. Pure. */
#pragma once

#include "json/json.h"

/* For a rule of a group that /api/v1/rules lists. `expression` is what we wrote for its record. `selector` is the
 * cluster's, since one store may list the rules of several. */
bool rule_is_rewritten(const cJSON *group, const cJSON *rule, const char *expression, const char *selector);
