#include "report/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "billing/plan/identity.h"
#include "ledger/models.h"

/* Hours are fetched a window at a time, because PostgreSQL hands over a whole result at once. */
enum { WINDOW = 7 * DAY };

typedef struct {
    Terms terms;
    MeterType type;
} Documents;

typedef struct {
    const Scan *scan;
    Ledger *ledger;
    bool lines;
    const char *only_name;
    Arena arena;
    Map documents;
    Aliases aliases; /* of the scope's cluster */
    Fact fact;
} Walk;

static void walk_done(Walk *walk)
{
    map_done(&walk->documents);
    array_done(&walk->aliases);
    arena_done(&walk->arena);
}

/* Tests the conditions on the columns from `first` to `last`. */
static bool passes(Walk *walk, ColumnKind first, ColumnKind last)
{
    ARRAY_FOREACH (condition, &walk->scan->query->where)
        if (condition->column.kind >= first && condition->column.kind <= last &&
            !strings_contain(&condition->values, fact_value(&walk->fact, &condition->column)))
            return false;
    return true;
}

static bool goes_on(const Walk *walk)
{
    return !ledger_failed(walk->ledger) && !(walk->scan->sheet && sheet_full(walk->scan->sheet));
}

static bool skips(const Walk *walk, int64_t lines)
{
    return walk->scan->row_per_line && sheet_skip(walk->scan->sheet, lines);
}

static bool cluster_in_scope(const Walk *walk, const Hour *hour)
{
    const char *cluster = walk->scan->query->scope.cluster;
    return !cluster || text_equal(hour->id.cluster, cluster) ||
           (text_equal(hour->biller, cluster) && hour_is_of_cluster(hour, cluster, &walk->aliases));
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
    return !passes(walk, COLUMN_NAME, COLUMN_NAME) || report(walk, walk->scan->on_fact);
}

static bool on_subtotal(void *context, const StoredSubtotal *stored)
{
    Walk *walk = context;
    Fact *fact = &walk->fact;
    fact->subtotal = &stored->subtotal;
    fact->price_text.text[0] = '\0';
    const ReportQuery *query = walk->scan->query;
    if ((!query->scope.namespaces || map_has(query->scope.namespaces, fact->subtotal->account.namespace)) &&
        passes(walk, COLUMN_PROJECT, COLUMN_LABEL) &&
        (report_query_condition(query, COLUMN_NAME) || !skips(walk, fact->subtotal->resources))) {
        if (walk->lines)
            ledger_visit_lines(walk->ledger, fact->hour->result.id, stored->account_id, walk->only_name, on_line, walk);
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

static void on_hour(void *context, const Hour *hour)
{
    Walk *walk = context;
    const Scan *scan = walk->scan;
    if (scan->query->cancelled && scan->query->cancelled(scan->query->cancel_context))
        ledger_abort(walk->ledger, &(Error){.kind = ERROR_CANCELLED, .message = "cancelled"});
    if (!goes_on(walk) || !cluster_in_scope(walk, hour))
        return;
    const Documents *documents = documents_of(walk, hour);
    walk->fact = fact_of_hour(hour, &documents->terms, documents->type);
    if (!in_range(scan->query, &walk->fact) || !passes(walk, COLUMN_MONTH, COLUMN_METHOD))
        return;
    if (scan->incomplete && hour->phase != PHASE_BILLED && hour->id.start + HOUR <= scan->now)
        incomplete_add(scan->incomplete, hour, walk->fact.date);
    if (!report(walk, scan->on_hour) || !scan->on_fact || !hour->result.id ||
        (!report_query_narrows(scan->query) && skips(walk, hour->result.resources)))
        return;
    ledger_visit_subtotals(walk->ledger, hour->result.id, walk->only_name, on_subtotal, walk);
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
                 .lines = scan->lines || names,
                 .only_name = names && names->values.count == 1 ? names->values.items[0] : NULL};
    /* No zone is a whole day away from UTC. */
    int64_t from = query->from.moment - (query->from.local ? DAY : 0);
    int64_t to = query->to.moment ? query->to.moment + (query->to.local ? DAY : 0) : INT64_MAX;

    ledger_begin(ledger, LEDGER_READ);
    if (query->scope.cluster)
        walk.aliases = ledger_aliases(ledger, query->scope.cluster, &walk.arena);
    for (; goes_on(&walk) && (from = ledger_next_hour(ledger, from)) && from < to; from += WINDOW) {
        HourFilter window = {.from = from, .to = to - from < WINDOW ? to : from + WINDOW, .history = query->revisions};
        ledger_visit_hours(ledger, window, on_hour, &walk);
    }
    if (scan->incomplete)
        ledger_visit_hours(ledger, (HourFilter){.to = query->to.moment ? to : 0, .unfinished = true}, add_unopened,
                           &walk);
    return ledger_end(ledger, error);
}
