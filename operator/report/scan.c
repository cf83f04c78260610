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

/* Hours are fetched a window at a time, because PostgreSQL hands over a whole result at once. */
enum { WINDOW = 7 * DAY };

typedef struct {
    Terms terms;
    MeterType type;
} Documents;

typedef struct {
    const Scan *scan;
    Ledger *ledger;
    bool selects_lines;
    LineReading reading;
    ParsedDimensions dimensions;
    Arena arena;
    Map documents;
    Aliases aliases;              /* of the scope's cluster */
    NamespaceHistories histories; /* of the scope's namespaces */
    Buffer scratch;
    Fact fact;
} Walk;

static void walk_done(Walk *walk)
{
    parsed_dimensions_done(&walk->dimensions);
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

static bool skips(const Walk *walk, int64_t lines)
{
    return walk->scan->row_per_line && sheet_skip(walk->scan->sheet, lines);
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
    return !passes(walk, COLUMN_NAME, COLUMN_WORKLOAD) || report(walk, walk->scan->on_fact);
}

static bool on_subtotal(void *context, const StoredSubtotal *stored)
{
    Walk *walk = context;
    Fact *fact = &walk->fact;
    fact->subtotal = &stored->subtotal;
    fact->price_text.text[0] = '\0';
    if (charge_in_scope(walk, fact) &&
        passes(walk, COLUMN_PROJECT, walk->scan->any_dimensions ? COLUMN_LABEL : COLUMN_DIMENSION) &&
        (walk->selects_lines || !skips(walk, fact->subtotal->resources))) {
        if (walk->scan->lines || walk->selects_lines)
            ledger_visit_lines(walk->ledger, fact->hour->result.id, stored->account_id, walk->reading, on_line, walk);
        else
            report(walk, walk->scan->on_fact);
    }
    json_freep(&fact->labels);
    fact->subtotal = NULL;
    fact->line = NULL;
    return goes_on(walk);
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
    walk->fact = fact_of_hour(hour, &documents->terms, documents->type, &walk->dimensions);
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
        incomplete_note_terms(scan->incomplete, walk->fact.terms);
    if (!report(walk, scan->on_hour) || !scan->on_fact || !hour->result.id ||
        (!walk->fact.narrowed && skips(walk, hour->result.resources)))
        return;
    ledger_visit_subtotals(walk->ledger, hour->result.id, walk->reading, on_subtotal, walk);
    report(walk, scan->on_result);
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

Sheet *scan_open_sheet(Scan *scan, const Headings *headings, Sink sink)
{
    scan->sheet = sheet_new(scan->query->format, headings, sink);
    sheet_set_page(scan->sheet, scan->query->page);
    return scan->sheet;
}

int report_scan(Ledger *ledger, const Scan *scan, Error *error)
{
    const ReportQuery *query = scan->query;
    const Condition *names = report_query_condition(query, COLUMN_NAME);
    AUTO(walk_done)
    Walk walk = {.scan = scan,
                 .ledger = ledger,
                 .selects_lines = report_query_selects_from(query, COLUMN_NAME),
                 .reading = {.name = names && names->values.count == 1 ? names->values.items[0] : NULL,
                             .attributes = scan->attributes || report_query_selects_from(query, COLUMN_POD),
                             .efficiency = query->efficiency}};
    /* No zone is a whole day away from UTC. */
    int64_t from = query->from.moment - (query->from.local ? DAY : 0);
    int64_t to = query->to.moment ? query->to.moment + (query->to.local ? DAY : 0) : INT64_MAX;

    ledger_begin(ledger, LEDGER_READ);
    if (query->scope.cluster)
        walk.aliases = ledger_aliases(ledger, query->scope.cluster, &walk.arena);
    if (query->scope.namespaces)
        walk.histories = ledger_namespace_histories(ledger, query->scope.cluster, query->scope.namespaces);
    for (int64_t at = from; goes_on(&walk) && (at = ledger_next_hour(ledger, at)) && at < to; at += WINDOW) {
        HourFilter window = {.from = at, .to = to - at < WINDOW ? to : at + WINDOW, .history = query->revisions};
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
