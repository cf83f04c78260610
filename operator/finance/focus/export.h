/* `report -o focus`: open months as they are billed, and closed ones as they were invoiced. */
#pragma once

#include "report/report.h"

/* As report_write(). It adds to `currencies`, unless that is NULL, each code that is not of ISO 4217, as a key. */
int focus_export(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Incomplete *incomplete,
                 Map *currencies, Error *error);
