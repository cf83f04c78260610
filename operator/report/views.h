/* The shapes of a report. Each takes a scan with its query, time and list of incomplete hours, and fills in the rest.
 */
#pragma once

#include "report/scan.h"

int view_totals(Ledger *ledger, Scan scan, Sink sink, Error *error);
int view_lines(Ledger *ledger, Scan scan, Sink sink, Error *error);
int view_revisions(Ledger *ledger, Scan scan, Sink sink, Error *error);

/* The caller calls array_done(). */
Headings view_totals_headings(const ReportQuery *query);
Headings view_lines_headings(const ReportQuery *query);
Headings view_revisions_headings(void);
