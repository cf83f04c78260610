/* Reports: totals by any columns, single lines with their explanation, or the history of results. */
#pragma once

#include "report/scan.h"

/* Appends the hours that the report's figures may lack to `incomplete`, unless that is NULL. */
int report_write(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Incomplete *incomplete,
                 Error *error);
/* Fails unless the report has the column that it is to be sorted by. `name` is what the error calls that setting. */
int report_check_order(const ReportQuery *query, const char *name, Error *error);
