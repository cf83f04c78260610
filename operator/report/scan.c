#include "report/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "billing/attribute/history.h"
#include "billing/plan/identity.h"
#include "ledger/models.h"
#include "ledger/omissions.h"
#include "report/rights.h"
#include "report/sieve.h"

/* PostgreSQL hands over a whole result at once. These count each method and cluster. */
enum { HOURS_AT_ONCE = 1000 };
/* Rows that are sorted at once, unless the query has a limit of its own. */
enum { SORT_LIMIT = 2000000 };

typedef struct {
    Terms terms;
    MeterType type;
} Documents;

typedef struct {
    const Scan *scan;
    Ledger *ledger;
    bool selects_lines;
    Sieve sieve;
    LineCursor cursor;
    int64_t subtotals;      /* that were read of the present result */
    const Ranking *ranking; /* of lines by a column; else NULL */
    Column ranked_by;
    AmountBar bar;
    ParsedAccounts parsed;
    Arena arena;
    Map documents;
    Aliases aliases;              /* of the scope's cluster */
    NamespaceHistories histories; /* of the scope's namespaces */
    Buffer scratch;
    Fact fact;
} Walk;

static void walk_done(Walk *walk)
{
    parsed_accounts_done(&walk->parsed);
    line_cursor_done(&walk->cursor);
    sieve_done(&walk->sieve);
    map_done(&walk->documents);
    array_done(&walk->aliases);
    namespace_histories_done(&walk->histories);
    buffer_done(&walk->scratch);
    arena_done(&walk->arena);
}

static bool passes(Walk *walk, ColumnKind first, ColumnKind last)
{
    return fact_passes(&walk->fact, walk->scan->query, first, last);
}

static bool goes_on(const Walk *walk)
{
    return !ledger_failed(walk->ledger) && !(walk->scan->sheet && sheet_full(walk->scan->sheet));
}

/* Can it be told, from its columns up to `known`, that none of the fact's next so many lines is on the page? */
static bool is_off_page(Walk *walk, ColumnKind known, int64_t lines)
{
    if (!walk->scan->row_per_line)
        return false;
    if (walk->ranking && walk->ranked_by.kind <= known)
        return !ranking_admits(walk->ranking, fact_value(&walk->fact, &walk->ranked_by));
    return sheet_lacks_room(walk->scan->sheet, lines);
}

static bool skips(Walk *walk, ColumnKind known, int64_t lines)
{
    const bool off = is_off_page(walk, known, lines);
    if (off)
        sheet_pass(walk->scan->sheet, lines);
    return off;
}

static bool is_foreign(const Walk *walk, const Hour *hour)
{
    const char *cluster = walk->scan->query->scope.cluster;
    return cluster && !text_equal(hour->id.cluster, cluster) &&
           !(text_equal(hour->biller, cluster) && hour_is_of_cluster(hour, cluster, &walk->aliases));
}

static bool hour_in_scope(const Walk *walk, const Hour *hour)
{
    return walk->scan->query->scope.rights || !is_foreign(walk, hour);
}

static bool namespace_in_scope(Walk *walk, const Fact *fact)
{
    const Map *namespaces = walk->scan->query->scope.namespaces;
    if (!namespaces)
        return true;
    const char *name = fact->subtotal->account.namespace;
    const Resident *resident = map_get(namespaces, name);
    return resident && history_shows(namespace_history(&walk->histories, name), fact->hour->id.start, resident);
}

static bool charge_in_scope(Walk *walk, const Fact *fact)
{
    const Map *rights = walk->scan->query->scope.rights;
    return (!fact->foreign && namespace_in_scope(walk, fact)) ||
           (rights && rights_cover(rights, &fact->subtotal->account, fact_dimensions(fact), &walk->scratch));
}

static bool report(Walk *walk, int (*visit)(void *context, Fact *fact, Error *error))
{
    Error error;
    if (visit && goes_on(walk) && visit(walk->scan->context, &walk->fact, &error) < 0)
        ledger_abort(walk->ledger, &error);
    return goes_on(walk);
}

static bool on_line(void *context, const StoredLine *line)
{
    Walk *walk = context;
    walk->fact.line = line;
    const bool more = skips(walk, COLUMN_WORKLOAD, 1) ? goes_on(walk) : report(walk, walk->scan->on_fact);
    const RankedRow *last = walk->cursor.bar ? sheet_ranking(walk->scan->sheet)->bar : NULL;
    if (last)
        walk->bar = (AmountBar){true, walk->scan->query->order.descending, last->figure};
    return more;
}

static void visit_dropped(Walk *walk)
{
    static const Attributes unknown = {DROPPED, DROPPED, DROPPED, DROPPED, "", ""};
    const StoredLine whole = {walk->fact.subtotal->totals, .name = DROPPED, .attributes = &unknown, .dropped = true};
    walk->fact.line = &whole;
    if (passes(walk, COLUMN_NAME, COLUMN_WORKLOAD))
        on_line(walk, &whole);
    walk->fact.line = NULL;
}

static void visit_lines(Walk *walk, const StoredSubtotal *stored)
{
    const int64_t lines = stored->subtotal.resources;
    if (!walk->selects_lines && skips(walk, COLUMN_DIMENSION, lines))
        return;
    const int64_t counted = line_cursor_visit(&walk->cursor, walk->fact.hour->result.id, stored->account_id,
                                              is_off_page(walk, COLUMN_DIMENSION, lines) ? NULL : on_line, walk);
    if (counted)
        sheet_pass(walk->scan->sheet, counted);
}

static ColumnKind last_of_subtotal(const Walk *walk)
{
    return walk->scan->any_dimensions ? COLUMN_LABEL : COLUMN_DIMENSION;
}

static bool on_subtotal(void *context, const StoredSubtotal *stored)
{
    Walk *walk = context;
    Fact *fact = &walk->fact;
    fact->subtotal = &stored->subtotal;
    fact->price_text.text[0] = '\0';
    walk->subtotals++;
    if (charge_in_scope(walk, fact) && passes(walk, COLUMN_PROJECT, last_of_subtotal(walk))) {
        if (!walk->scan->lines && !walk->selects_lines)
            report(walk, walk->scan->on_fact);
        else if (fact->hour->lines_dropped)
            visit_dropped(walk);
        else
            visit_lines(walk, stored);
    }
    fact->subtotal = NULL;
    fact->line = NULL;
    return goes_on(walk);
}

/* In any hour, and at any price. */
static bool account_may_pass(void *context, const Account *account)
{
    Walk *walk = context;
    const ReportQuery *query = walk->scan->query;
    const Scope *scope = &query->scope;
    Fact fact = {.subtotal = &(Subtotal){.account = *account}, .parsed = &walk->parsed};
    return fact_passes(&fact, query, COLUMN_PROJECT, COLUMN_NAMESPACE) &&
           fact_passes(&fact, query, COLUMN_LABEL, last_of_subtotal(walk)) &&
           (!scope->namespaces || map_has(scope->namespaces, account->namespace) ||
            (scope->rights && rights_cover(scope->rights, account, fact_dimensions(&fact), &walk->scratch)));
}

static void visit_result(Walk *walk)
{
    const Scan *scan = walk->scan;
    const Hour *hour = walk->fact.hour;
    const Revision *result = &hour->result;
    const bool narrowed = walk->fact.narrowed;
    if (!narrowed && !hour->lines_dropped && skips(walk, COLUMN_METHOD, result->resources))
        return;
    walk->subtotals = walk->cursor.rows_read = 0;
    if (scan->whole_results && !narrowed && result->resources)
        on_subtotal(walk, &(StoredSubtotal){.subtotal = {result->totals, .resources = result->resources}});
    else
        ledger_visit_subtotals(walk->ledger, result->id, walk->sieve.reading, on_subtotal, walk);
    report(walk, scan->on_result);
    if (narrowed)
        sieve_learn(&walk->sieve, walk->ledger, walk->subtotals + walk->cursor.rows_read, account_may_pass, walk);
}

static const Documents *documents_of(Walk *walk, const Hour *hour)
{
    int64_t terms = hour->result.id ? hour->result.terms : hour->terms;
    int64_t recipe = hour->result.id ? hour->result.recipe : hour->recipe;
    char key[48];
    (void)snprintf(key, sizeof key, "%" PRId64 " %" PRId64, terms, recipe);
    MapEntry *entry = map_entry(&walk->documents, key);
    if (!entry->value) {
        AUTO(arena_done) Arena scratch = {0};
        Documents *documents = entry->value = arena_alloc(&walk->arena, 1, sizeof *documents);
        documents->terms = ledger_terms(walk->ledger, terms, &walk->arena);
        documents->type = ledger_recipe(walk->ledger, recipe, &scratch).type;
    }
    return entry->value;
}

static bool in_range(const ReportQuery *query, const Fact *fact)
{
    int64_t start = fact->hour->id.start, day = date_in_utc(fact->date);
    return (query->from.local ? day : start) >= query->from.moment &&
           (!query->to.moment || (query->to.local ? day : start) < query->to.moment);
}

static bool is_selected(Walk *walk)
{
    return in_range(walk->scan->query, &walk->fact) && passes(walk, COLUMN_MONTH, COLUMN_METHOD);
}

static void on_hour(void *context, const Hour *hour)
{
    Walk *walk = context;
    const Scan *scan = walk->scan;
    if (scan->query->cancelled && scan->query->cancelled(scan->query->cancel_context))
        ledger_abort(walk->ledger, &(Error){.kind = ERROR_CANCELLED, .message = "cancelled"});
    if (!goes_on(walk) || !hour_in_scope(walk, hour))
        return;
    if (scan->substitute && !(hour = scan->substitute(scan->context, hour)))
        return;
    const Documents *documents = documents_of(walk, hour);
    walk->fact = fact_of_hour(hour, &documents->terms, documents->type, &walk->parsed);
    if (!is_selected(walk))
        return;
    walk->fact.foreign = is_foreign(walk, hour);
    walk->fact.narrowed =
        walk->fact.foreign || scan->query->scope.namespaces || report_query_selects_from(scan->query, COLUMN_PROJECT);
    if (scan->incomplete && hour->phase != PHASE_BILLED && hour->id.start + HOUR <= scan->now)
        incomplete_add(scan->incomplete, hour, walk->fact.date);
    else if (scan->incomplete)
        incomplete_pass(scan->incomplete, hour);
    if (scan->incomplete)
        incomplete_note_hour(scan->incomplete, hour, walk->fact.terms);
    if (report(walk, scan->on_hour) && scan->on_fact && hour->result.id)
        visit_result(walk);
}

/* An operator that is down leaves its last hour Pending, and the hours since then in no table. */
static void add_unopened(void *context, const Hour *last)
{
    Walk *walk = context;
    if (last->phase != PHASE_PENDING || last->id.start + HOUR != ledger_opened_through(walk->ledger, last->biller))
        return;
    Hour unopened = *last;
    unopened.message = "its operator has not opened this hour: check that it is running";
    for (unopened.id.start += HOUR; unopened.id.start + HOUR <= walk->scan->now; unopened.id.start += HOUR)
        on_hour(walk, &unopened);
}

static void add_omitted(Walk *walk, const Omission *omission, int64_t from, int64_t to)
{
    const Scan *scan = walk->scan;
    const Terms terms = {omission->currency, omission->time_zone, .unit = ""};
    Hour hour = {.id = {omission->since > from ? omission->since : hour_of(from), omission->cluster, ""},
                 .biller = omission->biller,
                 .model = omission->model,
                 .item = omission->item,
                 .method = omission->method,
                 .phase = PHASE_PENDING,
                 .message = omission->message};
    for (; hour.id.start < to && hour.id.start + HOUR <= scan->now; hour.id.start += HOUR) {
        walk->fact = fact_of_hour(&hour, &terms, METER_GAUGE, NULL);
        walk->fact.foreign = is_foreign(walk, &hour);
        if (!hour_in_scope(walk, &hour) || !is_selected(walk))
            continue;
        if (scan->incomplete)
            incomplete_add(scan->incomplete, &hour, walk->fact.date);
        report(walk, scan->on_omitted);
    }
    walk->fact = (Fact){0};
}

Sheet *scan_open_sheet(Scan *scan, const Headings *headings, Sink sink, Error *error)
{
    const ReportQuery *query = scan->query;
    scan->sheet = sheet_new(query->format, headings, sink);
    sheet_set_page(scan->sheet, query->page);
    if (query->order.title &&
        sheet_set_order(scan->sheet, query->order, query->group_limit ? query->group_limit : SORT_LIMIT, error) < 0)
        sheet_freep(&scan->sheet);
    return scan->sheet;
}

static void prepare_lines(Walk *walk)
{
    const Scan *scan = walk->scan;
    const char *order = scan->row_per_line ? scan->query->order.title : NULL;
    walk->selects_lines = report_query_selects_from(scan->query, COLUMN_NAME);
    walk->sieve = sieve_of(scan->query, scan->attributes);
    walk->cursor =
        (LineCursor){walk->ledger, &walk->sieve.reading, .bar = text_equal(order, "amount") ? &walk->bar : NULL};
    if (order && column_find(order, &walk->ranked_by))
        walk->ranking = sheet_ranking(scan->sheet);
}

int report_scan(Ledger *ledger, const Scan *scan, Error *error)
{
    const ReportQuery *query = scan->query;
    AUTO(walk_done) Walk walk = {.scan = scan, .ledger = ledger};
    prepare_lines(&walk);
    /* No zone is a whole day away from UTC. */
    int64_t from = query->from.moment - (query->from.local ? DAY : 0);
    int64_t to = query->to.moment ? query->to.moment + (query->to.local ? DAY : 0) : INT64_MAX;

    ledger_begin(ledger, LEDGER_READ);
    if (query->scope.cluster)
        walk.aliases = ledger_aliases(ledger, query->scope.cluster, &walk.arena);
    if (query->scope.namespaces)
        walk.histories = ledger_namespace_histories(ledger, query->scope.cluster, query->scope.namespaces);
    for (HourFilter window = {.from = from, .history = query->revisions}; goes_on(&walk) && window.from < to;
         window.from = window.to) {
        const int64_t later = ledger_start_after(ledger, window.from, HOURS_AT_ONCE);
        window.to = later && later < to ? later : to;
        ledger_visit_hours(ledger, window, on_hour, &walk);
    }
    if (scan->incomplete)
        ledger_visit_hours(ledger, (HourFilter){.to = query->to.moment ? to : 0, .unfinished = true}, add_unopened,
                           &walk);
    if (scan->incomplete || scan->on_omitted) {
        AUTO(array_done) Omissions omissions = ledger_omissions(ledger, &walk.arena);
        ARRAY_FOREACH (omission, &omissions)
            add_omitted(&walk, omission, from, to);
    }
    return ledger_end(ledger, error);
}
