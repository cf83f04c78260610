/* The values that each column has among a query's charges, to filter by. */
#pragma once

#include "json/json.h"
#include "ledger/ledger.h"
#include "report/query.h"

enum { VALUES_LISTED = 1000, VALUE_COLUMNS_LISTED = 64 };

/* An object from the title of each column, from model to dim:NAME but for price, to some of its values in order; and
 * from "truncated" to the columns that have more. NULL on failure. */
cJSON *report_values(Ledger *ledger, const ReportQuery *query, int64_t now, Error *error);
