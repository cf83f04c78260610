#include "report/report.h"

#include "report/views.h"

enum { GAPS_NAMED = 3 };

int report_write(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Gaps *gaps, Error *error)
{
    Scan scan = {.query = query, .now = now, .gaps = gaps};
    if (query->lines)
        return view_lines(ledger, scan, sink, error);
    return query->revisions ? view_revisions(ledger, scan, sink, error) : view_totals(ledger, scan, sink, error);
}

void gaps_describe(const Gaps *gaps, Buffer *out)
{
    buffer_printf(out, "%zu %s incomplete, so the amounts may be too low:", gaps->count,
                  gaps->count > 1 ? "hours are" : "hour is");
    for (size_t i = 0; i < gaps->count && i < GAPS_NAMED; i++)
        buffer_printf(out, "%s %s (%s)", i ? "," : "", timestamp_format(gaps->items[i].start).text,
                      phase_name(gaps->items[i].phase));
    if (gaps->count > GAPS_NAMED)
        buffer_printf(out, " and %zu more, up to %s", gaps->count - GAPS_NAMED,
                      timestamp_format(gaps->items[gaps->count - 1].start).text);
}
