#include "report/report.h"

#include "report/views.h"

int report_write(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Incomplete *incomplete, Error *error)
{
    Scan scan = {.query = query, .now = now, .incomplete = incomplete};
    if (query->lines)
        return view_lines(ledger, scan, sink, error);
    return query->revisions ? view_revisions(ledger, scan, sink, error) : view_totals(ledger, scan, sink, error);
}
