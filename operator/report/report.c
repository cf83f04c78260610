#include "report/report.h"

#include "report/views.h"

int report_write(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Incomplete *incomplete, Error *error)
{
    Scan scan = {.query = query, .now = now, .incomplete = incomplete};
    if (query->lines)
        return view_lines(ledger, scan, sink, error);
    return query->revisions ? view_revisions(ledger, scan, sink, error) : view_totals(ledger, scan, sink, error);
}

int report_check_order(const ReportQuery *query, const char *name, Error *error)
{
    AUTO(array_done)
    Headings headings = query->lines       ? view_lines_headings(query)
                        : query->revisions ? view_revisions_headings()
                                           : view_totals_headings(query);
    return !query->order.title || headings_find(&headings, query->order.title, error) ? 0
                                                                                      : error_wrap(error, "%s", name);
}
