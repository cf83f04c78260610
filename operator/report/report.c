#include "report/report.h"

#include "report/views.h"

Sheet *view_sheet(Scan *scan, const Headings *headings, Sink sink)
{
    scan->sheet = sheet_new(scan->query->format, headings, sink);
    sheet_set_page(scan->sheet, scan->query->page);
    return scan->sheet;
}

int report_write(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Incomplete *incomplete, Error *error)
{
    Scan scan = {.query = query, .now = now, .incomplete = incomplete};
    if (query->focus)
        return view_focus(ledger, scan, sink, error);
    if (query->lines)
        return view_lines(ledger, scan, sink, error);
    return query->revisions ? view_revisions(ledger, scan, sink, error) : view_totals(ledger, scan, sink, error);
}
