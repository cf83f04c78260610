/* Our values in the forms that FinOps FOCUS prescribes. Pure. */
#pragma once

#include "base/buffer.h"

/* Appends "GiB-Hours" for "GiB-hours", or for Kubernetes' "Gi-hours". */
void focus_unit(const char *unit, Buffer *out);
/* Appends CLUSTER/NAMESPACE/NAME. Only the name may hold a slash, so different resources never share an id. */
void focus_resource_id(const char *cluster, const char *namespace, const char *name, Buffer *out);
