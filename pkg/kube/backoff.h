/* Waits that double after each failure. */
#pragma once

#include "base/error.h"

typedef struct {
    int64_t first, longest; /* milliseconds */
    double jitter;          /* the share of each wait that chance may take off */
} KubeBackoff;

/* Milliseconds to wait after `failures` failures in a row, of which `error` is the last. Its retry_after is a floor.
 * `chance` lies in [0, 1). */
int64_t kube_backoff_delay(KubeBackoff backoff, int failures, const Error *error, double chance);
