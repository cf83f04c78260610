/* Does kube-state-metrics export the labels that a model's dimensions read? Pure. */
#pragma once

#include "billing/attribute/listing.h"
#include "health/probes/finding.h"

/* The listing is of labels or annotations, and has the keys that are needed. */
Finding allowlist_judge(const Listing *listing, Arena *arena);
