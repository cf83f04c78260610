/* Budgets as the API shows them. */
#pragma once

#include "kube/informer.h"
#include "report/query.h"

/* May whoever has this scope see all that the Budget covers? `own_namespace` is the operator's. */
bool budget_in_scope(const KubeObject *budget, const Scope *scope, const char *own_namespace);
/* Its name, namespace, spec and status. */
cJSON *budget_view(const KubeObject *budget);
