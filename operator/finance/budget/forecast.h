/* Where each model's present month is heading, reckoned as for a Budget that covers all that a query's scope holds. */
#pragma once

#include "json/json.h"
#include "ledger/ledger.h"
#include "report/query.h"

/* The first moment that a forecast may read. */
Bound forecasts_since(int64_t now);
/* Appends {model, month, currency, spent, forecast} for each model and currency of which the scope has charges. The
 * query has no conditions, and begins at forecasts_since(). */
int forecasts_view(Ledger *ledger, const ReportQuery *query, int64_t now, cJSON *array, Error *error);
