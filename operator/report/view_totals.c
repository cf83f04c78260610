/* Sums by the query's columns. Rows come by period, and then by the other columns. Each period's rows are written
 * when it is over, so memory does not grow with the range. A page of sorted rows is summed in as many scans as it takes
 * to stay within the query's limit, each for the keys of one KeyShare. */
#include <string.h>

#include "base/map.h"
#include "report/views.h"

/* The query's columns, then quantity, unit, amount, currency and those of efficiency. */
enum { MOST_CELLS = QUERY_COLUMN_LIMIT + 7 };
enum { MOST_SHARES = 64 };

/* Below any byte of text, so that keys sort as their cells do. */
#define SEPARATOR '\x01'

typedef struct {
    Totals totals;
    Efficiency efficiency;
    const char *unit_read; /* of its readings, or NULL if they are of several units and cannot be summed */
    int64_t over_at;       /* no hour from this one on can belong to it */
    const char *key;
    char cells[]; /* one after the other, each with its NUL */
} Group;

/* The keys whose hash, under the mask, has these bits. The zero value is all. */
typedef struct {
    uint32_t mask, bits;
} KeyShare;

typedef struct {
    const ReportQuery *query;
    KeyShare share;
    ARRAY(KeyShare) postponed;
    Column period; /* the finest of month, day and hour that is asked for; no title if none is */
    bool quantities;
    Headings headings;
    Sheet *sheet;
    Map groups, grand_totals, units;
    size_t amount_cell;
    int64_t first_over_at;
    size_t rows;
    Buffer key, cells;
} View;

static void view_done(View *view)
{
    sheet_freep(&view->sheet);
    array_done(&view->headings);
    map_done_values(&view->groups);
    map_done_values(&view->grand_totals);
    map_done(&view->units);
    array_done(&view->postponed);
    buffer_done(&view->key);
    buffer_done(&view->cells);
}

static int compare_groups(const void *left, const void *right)
{
    return strcmp((*(Group *const *)left)->key, (*(Group *const *)right)->key);
}

static int write_group(View *view, const Group *group, Error *error)
{
    const char *row[MOST_CELLS], *cell = group->cells;
    size_t count = 0;
    for (; count < view->query->by.count; cell += strlen(cell) + 1)
        row[count++] = cell;
    const char *unit = cell, *currency = cell + strlen(cell) + 1;
    DecimalText quantity = decimal_format(group->totals.quantity), amount = decimal_format(group->totals.amount);
    if (view->quantities) {
        row[count++] = quantity.text;
        row[count++] = unit;
    }
    row[count++] = amount.text;
    row[count++] = currency;
    const EfficiencyText efficiency = efficiency_format(&group->efficiency);
    row[count++] = group->unit_read ? efficiency.used.text : "";
    row[count++] = group->unit_read ? efficiency.ratio.text : "";
    row[count] = efficiency.wasted.text;

    Decimal *grand = map_value(&view->grand_totals, currency, sizeof *grand);
    view->rows++;
    return decimal_add(grand, group->totals.amount, error) < 0 ? -1 : sheet_add(view->sheet, row, error);
}

static int write_groups(View *view, int64_t hour, Error *error)
{
    AUTO(array_done) ARRAY(Group *) over = {0};
    view->first_over_at = INT64_MAX;
    MAP_FOREACH (entry, &view->groups) {
        Group *group = entry->value;
        if (group->over_at <= hour)
            *ARRAY_PUSH(&over) = group;
        else if (group->over_at < view->first_over_at)
            view->first_over_at = group->over_at;
    }
    ARRAY_SORT(&over, compare_groups);
    ARRAY_FOREACH (group, &over) {
        if (write_group(view, *group, error) < 0)
            return -1;
        free(map_remove(&view->groups, (*group)->key));
    }
    return 0;
}

/* A day or month is over everywhere once it is over in the zone furthest west. */
static int64_t period_over_at(const View *view, const Fact *fact)
{
    Date date = fact->date;
    if (!view->period.title || view->query->order.title)
        return INT64_MAX;
    if (view->period.kind == COLUMN_HOUR)
        return fact->hour->id.start + HOUR;
    date = view->period.kind == COLUMN_DAY ? (Date){date.year, date.month, date.day + 1}
                                           : (Date){date.year, date.month + 1, 1};
    return date_in_utc(date) + 13 * HOUR;
}

static void add_cell(View *view, const char *text)
{
    buffer_append(&view->cells, text, strlen(text) + 1);
    /* A separator within a cell is followed by a byte that starts no character, so no two rows share a key. */
    for (const char *within; (within = strchr(text, SEPARATOR)); text = within + 1) {
        buffer_append(&view->key, text, (size_t)(within + 1 - text));
        buffer_add_char(&view->key, '\xFF');
    }
    buffer_add(&view->key, text);
    buffer_add_char(&view->key, SEPARATOR);
}

static int add_efficiency(View *view, Group *group, const Fact *fact, Error *error)
{
    Efficiency efficiency;
    if (fact_efficiency(fact, &efficiency, error) < 0)
        return -1;
    if (!efficiency.read)
        return 0;
    const char *unit = map_entry(&view->units, fact->terms->unit)->key;
    group->unit_read = !group->efficiency.read || group->unit_read == unit ? unit : NULL;
    return efficiency_add(&group->efficiency, &efficiency, error);
}

static bool is_in_share(KeyShare share, const char *key)
{
    return !share.mask || (map_hash(key) >> 16 & share.mask) == share.bits;
}

static int make_room(View *view, Error *error)
{
    const ReportQuery *query = view->query;
    KeyShare *share = &view->share;
    if (!query->order.title || !query->page.limit || share->mask >= MOST_SHARES - 1)
        return error_set(error, ERROR_TOO_LARGE, "more than %zu rows in one period", query->group_limit);
    const uint32_t bit = share->mask + 1;
    share->mask |= bit;
    *ARRAY_PUSH(&view->postponed) = (KeyShare){share->mask, share->bits | bit};
    for (MapEntry *entry = map_first(&view->groups), *next; entry; entry = next) {
        next = map_next(entry);
        if (!is_in_share(*share, entry->key))
            free(map_remove(&view->groups, entry->key));
    }
    return 0;
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    View *view = context;
    if (fact->hour->id.start >= view->first_over_at && write_groups(view, fact->hour->id.start, error) < 0)
        return -1;

    buffer_truncate(&view->key, 0);
    buffer_truncate(&view->cells, 0);
    buffer_add(&view->key, view->period.title ? fact_value(fact, &view->period) : "");
    ARRAY_FOREACH (column, &view->query->by)
        add_cell(view, fact_value(fact, column));
    add_cell(view, view->quantities ? fact->terms->unit : "");
    add_cell(view, fact->terms->currency);

    if (view->query->group_limit && map_count(&view->groups) > view->query->group_limit && make_room(view, error) < 0)
        return -1;
    if (!is_in_share(view->share, view->key.data))
        return 0;
    MapEntry *entry = map_entry(&view->groups, view->key.data);
    Group *group = entry->value;
    if (!group) {
        group = entry->value = xcalloc(1, sizeof *group + view->cells.length);
        memcpy(group->cells, view->cells.data, view->cells.length);
        group->key = entry->key;
        group->over_at = period_over_at(view, fact);
        view->first_over_at = group->over_at < view->first_over_at ? group->over_at : view->first_over_at;
    }
    if (view->query->efficiency && add_efficiency(view, group, fact, error) < 0)
        return -1;
    if (view->quantities)
        return totals_add(&group->totals, fact_totals(fact), error);
    return decimal_add(&group->totals.amount, fact_totals(fact)->amount, error);
}

/* For a person's eyes only: in CSV or JSON, a total would be summed with the rest. */
static int write_grand_totals(View *view, Error *error)
{
    if (view->query->format != SHEET_TABLE || view->query->page.limit || view->rows <= map_count(&view->grand_totals))
        return 0;
    MAP_FOREACH (entry, &view->grand_totals) {
        const char *row[MOST_CELLS];
        DecimalText amount = decimal_format(*(const Decimal *)entry->value);
        for (size_t i = 0; i < view->headings.count; i++)
            row[i] = i ? "" : "TOTAL";
        row[view->amount_cell] = amount.text;
        row[view->amount_cell + 1] = entry->key;
        if (sheet_add(view->sheet, row, error) < 0)
            return -1;
    }
    return 0;
}

Headings view_totals_headings(const ReportQuery *query)
{
    Headings headings = {0};
    ARRAY_FOREACH (column, &query->by)
        *ARRAY_PUSH(&headings) = (Heading){column->title, column->kind == COLUMN_PRICE};
    if (report_query_groups_by(query, COLUMN_METHOD)) {
        *ARRAY_PUSH(&headings) = (Heading){"quantity", true};
        *ARRAY_PUSH(&headings) = (Heading){"unit", false};
    }
    *ARRAY_PUSH(&headings) = (Heading){"amount", true};
    *ARRAY_PUSH(&headings) = (Heading){"currency", false};
    if (query->efficiency)
        headings_add_efficiency(&headings);
    return headings;
}

/* In one transaction, so that all rows are of one moment. The groups of the last share are left to be written. */
static int scan_shares(View *view, Ledger *ledger, const Scan *scan, Error *error)
{
    ledger_begin(ledger, LEDGER_READ);
    while (report_scan(ledger, scan, error) == 0 && view->postponed.count) {
        view->share = view->postponed.items[--view->postponed.count];
        if (write_groups(view, INT64_MAX, error) < 0)
            ledger_abort(ledger, error);
    }
    return ledger_end(ledger, error);
}

int view_totals(Ledger *ledger, Scan scan, Sink sink, Error *error)
{
    const ReportQuery *query = scan.query;
    AUTO(view_done)
    View view = {.query = query,
                 .quantities = report_query_groups_by(query, COLUMN_METHOD),
                 .headings = view_totals_headings(query),
                 .first_over_at = INT64_MAX};
    view.amount_cell = query->by.count + (view.quantities ? 2 : 0);
    ARRAY_FOREACH (column, &query->by)
        if (column->kind <= COLUMN_HOUR && (!view.period.title || column->kind > view.period.kind))
            view.period = *column;
    if (!(view.sheet = scan_open_sheet(&scan, &view.headings, sink, error)))
        return -1;

    scan.lines = report_query_sums_from(query, COLUMN_NAME);
    scan.attributes = report_query_sums_from(query, COLUMN_POD);
    scan.whole_results = !report_query_sums_from(query, COLUMN_PROJECT) && !query->efficiency;
    scan.on_fact = on_fact;
    scan.context = &view;
    if (scan_shares(&view, ledger, &scan, error) < 0 || write_groups(&view, INT64_MAX, error) < 0 ||
        sheet_end_order(view.sheet, error) < 0 || write_grand_totals(&view, error) < 0)
        return -1;
    return sheet_finish(view.sheet, error);
}
