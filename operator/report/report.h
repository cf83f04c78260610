/* Reports: totals by any columns, single lines with their explanation, or the history of results. */
#pragma once

#include "report/scan.h"

/* Appends the hours that the report's figures may lack to `incomplete`, unless that is NULL. */
int report_write(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Incomplete *incomplete,
                 Error *error);
