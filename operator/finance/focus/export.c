#include "finance/focus/export.h"

#include "api/currency.h"
#include "base/text.h"
#include "base/zone.h"
#include "finance/focus/invoiced.h"
#include "finance/invoice/series.h"
#include "report/scan.h"

/* A closed month that the query reaches into. */
typedef struct {
    const Period *period;
    int64_t start, end;
    bool whole, finished;
    InvoicedMonth *month; /* while the scan is within it */
} Span;

typedef struct {
    Ledger *ledger;
    const ReportQuery *query;
    Sheet *sheet;
    Map *currencies;
    Arena arena;
    Periods periods;
    ARRAY(Span) spans;

    /* Of the present hour. */
    Arena scratch;
    Hour invoiced;
    InvoicedMonth *month;
    const InvoicedResult *result;
    FocusRow row;
} Export;

static void export_done(Export *export)
{
    ARRAY_FOREACH (span, &export->spans)
        invoiced_month_freep(&span->month);
    array_done(&export->spans);
    array_done(&export->periods);
    sheet_freep(&export->sheet);
    arena_done(&export->scratch);
    arena_done(&export->arena);
}

static int64_t moment_of(Bound bound, const char *zone)
{
    return bound.local ? hour_from(zone_day_start(zone, zone_date(NULL, bound.moment))) : bound.moment;
}

/* The name under which the query asks for the period: any that its series has had will do. NULL if there is none. */
static const char *selected_model(const Export *export, const Period *period)
{
    if (report_query_admits(export->query, COLUMN_MODEL, period->model))
        return period->model;
    ARRAY_FOREACH (other, &export->periods)
        if (text_equal(other->series, period->series) && report_query_admits(export->query, COLUMN_MODEL, other->model))
            return other->model;
    return NULL;
}

static void add_span(Export *export, const Period *period)
{
    const ReportQuery *query = export->query;
    const char *zone = period->time_zone;
    Span span = {period, month_first_hour(zone, period->month), .end = month_first_hour(zone, period->month + 1)};
    int64_t from = moment_of(query->from, zone), to = query->to.moment ? moment_of(query->to, zone) : INT64_MAX;
    if (!period->closed || span.end <= from || span.start >= to ||
        !report_query_admits(query, COLUMN_MONTH, month_format(period->month).text))
        return;
    span.whole = from <= span.start && to >= span.end && !query->scope.cluster && selected_model(export, period);
    ARRAY_FOREACH (condition, &query->where)
        span.whole &= condition->column.kind == COLUMN_MONTH || condition->column.kind == COLUMN_MODEL;
    *ARRAY_PUSH(&export->spans) = span;
}

static int find_spans(Export *export, Error *error)
{
    ledger_begin(export->ledger, LEDGER_READ);
    export->periods = ledger_periods(export->ledger, &export->arena);
    ARRAY_FOREACH (period, &export->periods)
        add_span(export, period);
    return ledger_end(export->ledger, error);
}

/* Reads the months that have begun by this hour, and finishes those that are over. */
static void advance(Export *export, int64_t hour)
{
    ARRAY_FOREACH (span, &export->spans) {
        if (span->finished || span->start > hour || ledger_failed(export->ledger) || sheet_full(export->sheet))
            continue;
        if (!span->month)
            span->month = invoiced_month_read(export->ledger, span->period, span->whole);
        if (span->end > hour || ledger_failed(export->ledger))
            continue;
        Error error;
        if (invoiced_month_finish(span->month, export->query->issuer, export->sheet, &error) < 0)
            ledger_abort(export->ledger, &error);
        invoiced_month_freep(&span->month);
        span->finished = true;
    }
}

static const Hour *as_invoiced(Export *export, const Period *period, const Hour *hour)
{
    const InvoicedResult *result = export->result;
    export->invoiced = *hour;
    if (hour->result.id != result->revision) {
        const HourFilter filter = {hour->id.start, hour->id.start + HOUR, hour->id.cluster, hour->id.key,
                                   .history = true};
        AUTO(array_done) Hours revisions = ledger_hours(export->ledger, filter, &export->scratch);
        ARRAY_FOREACH (revision, &revisions)
            if (revision->result.id == result->revision)
                export->invoiced.result = revision->result;
    }
    export->invoiced.model = text_or(selected_model(export, period), period->model);
    export->invoiced.item = result->item;
    export->invoiced.method = result->method;
    export->invoiced.phase = export->invoiced.result.phase;
    return &export->invoiced;
}

/* A result that came after its month was closed is in a later month's Correction. */
static const Hour *substitute(void *context, const Hour *hour)
{
    Export *export = context;
    bool closed = false;
    arena_done(&export->scratch);
    advance(export, hour->id.start);
    export->result = NULL;
    ARRAY_FOREACH (span, &export->spans) {
        if (!span->month || ledger_failed(export->ledger))
            continue;
        export->month = span->month;
        if ((export->result = invoiced_month_find(span->month, hour->id)))
            return as_invoiced(export, span->period, hour);
        closed |= text_equal(span->period->model, hour->model) || text_equal(span->period->model, hour->opener) ||
                  text_equal(series_closed_by(&export->periods, hour->model), span->period->series);
    }
    return closed && hour->result.id ? NULL : hour;
}

static int on_hour(void *context, Fact *fact, Error *error)
{
    (void)error;
    Export *export = context;
    if (!export->spans.count)
        arena_done(&export->scratch);
    if (export->result)
        invoiced_month_count(export->month);
    if (export->currencies && fact->hour->result.id && !currency_is_known(fact->terms->currency))
        map_entry(export->currencies, fact->terms->currency);
    export->row = focus_hour_row(export->query->issuer, fact, &export->scratch);
    return 0;
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    Export *export = context;
    if (export->result)
        return invoiced_month_write_line(export->month, export->result, export->row, fact, export->sheet, error);
    AUTO(arena_done) Arena arena = {0};
    FocusRow row = export->row;
    Portion portion;
    if (portion_of_line(fact, &portion, error) < 0)
        return -1;
    focus_set_line(&row, fact, &portion, &arena);
    return focus_row_write(&row, export->sheet, error);
}

int focus_export(Ledger *ledger, const ReportQuery *query, Sink sink, int64_t now, Incomplete *incomplete,
                 Map *currencies, Error *error)
{
    const Headings headings = focus_headings();
    AUTO(export_done) Export export = {ledger, query, .currencies = currencies};
    if (find_spans(&export, error) < 0)
        return -1;
    Scan scan = {query,
                 now,
                 .lines = true,
                 .attributes = true,
                 .row_per_line = !export.spans.count,
                 .substitute = export.spans.count ? substitute : NULL,
                 .on_hour = on_hour,
                 .on_fact = on_fact,
                 .context = &export,
                 .incomplete = incomplete};
    export.sheet = scan_open_sheet(&scan, &headings, sink, error);
    if (!export.sheet || report_scan(ledger, &scan, error) < 0)
        return -1;
    ledger_begin(ledger, LEDGER_READ);
    advance(&export, INT64_MAX);
    return ledger_end(ledger, error) < 0 ? -1 : sheet_finish(export.sheet, error);
}
