/* The person whom a proxy names in X-Forwarded-User and X-Forwarded-Groups. Pure. */
#pragma once

#include "json/json.h"

/* So that no name from a proxy is one that Kubernetes knows by other means, such as system:masters. */
#define FORWARDED_PREFIX "sso:"

/* In the form of a TokenReview's status.user. `groups` has commas between its names. */
cJSON *forwarded_identity(const char *user, const char *groups, Error *error);
