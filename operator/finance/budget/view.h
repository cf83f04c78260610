/* Budgets as the API shows them. */
#pragma once

#include "kube/informer.h"
#include "report/query.h"

/* `own_namespace` is the operator's. `wholes` are the names (report/rights.h) of which all charges may be seen. */

/* Adds, as keys, the names that could matter among those. */
void budget_add_names(const KubeObject *budget, const char *own_namespace, Map *names);
/* May whoever has this scope see all that the Budget covers? */
bool budget_in_scope(const KubeObject *budget, const Scope *scope, const Map *wholes, const char *own_namespace);
/* Its name, namespace, spec and status. */
cJSON *budget_view(const KubeObject *budget);
