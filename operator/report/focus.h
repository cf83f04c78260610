/* Our values in the forms that FinOps FOCUS prescribes. Pure. */
#pragma once

#include "base/buffer.h"

/* Appends "GiB-Hours" for "GiB-hours", or for Kubernetes' "Gi-hours". */
void focus_unit(const char *unit, Buffer *out);
/* Appends CLUSTER/NAMESPACE/NAME, or without a namespace CLUSTER/project:PROJECT/NAME. All but the name is escaped, so
 * a slash or colon cannot make two ids alike. */
void focus_resource_id(const char *cluster, const char *project, const char *namespace, const char *name, Buffer *out);
