/* Our values in the forms that FinOps FOCUS prescribes. Pure. */
#pragma once

#include "base/buffer.h"
#include "ledger/format/usage.h"

/* Appends "GiB-Hours" for "GiB-hours", or for Kubernetes' "Gi-hours". */
void focus_unit(const char *unit, Buffer *out);
/* Appends CLUSTER/NAMESPACE/NAME, or without a namespace CLUSTER/project:PROJECT/NAME. All but the name is escaped, so
 * a slash or colon cannot make two ids alike. */
void focus_resource_id(const char *cluster, const char *project, const char *namespace, const char *name, Buffer *out);
/* Appends a JSON object, or nothing if it would be empty: the price labels, and then the attributes and dimensions
 * under the names of their columns. An attribute whose name a price label has is written "resource:NAME". */
void focus_tags(const Account *account, const Attributes *attributes, Buffer *out);
