/* Costs and Budgets in Prometheus's text format. */
#pragma once

#include "kube/informer.h"
#include "ledger/ledger.h"
#include "report/query.h"

/* Of each cost metric. Past it, the cheapest are summed under the namespace and project OTHERS. */
enum { COST_SERIES_LIMIT = 10000 };

#define OTHERS "__other__"

/* No hour before this is read. */
Bound cost_metrics_since(int64_t now);
/* Of the query only the scope and the cancellation are used. */
int cost_metrics_print(Ledger *ledger, const ReportQuery *asked, int64_t now, Buffer *out, Error *error);
void budget_metrics_print(const KubeObjects *budgets, Buffer *out);
