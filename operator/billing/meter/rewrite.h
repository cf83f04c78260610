/* Has one of our rules changed on its way into Prometheus? Its series are then healthy, and may be wrong. Pure. */
#pragma once

#include "json/json.h"

/* From best to worst. */
typedef enum {
    RULE_AS_WRITTEN,
    RULE_DIFFERS,  /* as it does for a minute after an edit */
    RULE_ENFORCED, /* it has gained a label, and a matcher on that label: the work of enforcedNamespaceLabel */
} Rewrite;

/* For a rule of a group that /api/v1/rules lists. `expression` is what we wrote for its record. `selector` is the
 * cluster's, since one store may list the rules of several. */
Rewrite rule_rewrite(const cJSON *group, const cJSON *rule, const char *expression, const char *selector);
