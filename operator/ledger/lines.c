/* The reading half of lines.h. */
#include "ledger/lines.h"

#include <string.h>

#include "base/timestamp.h"
#include "ledger/private.h"

static void read_efficiency(Rows *rows, Efficiency *efficiency)
{
    efficiency->read = rows_integer(rows);
    efficiency->used = rows_decimal(rows);
    efficiency->held = rows_decimal(rows);
    efficiency->wasted = rows_decimal(rows);
}

void ledger_visit_subtotals(Ledger *ledger, int64_t revision, LineReading reading,
                            bool (*visit)(void *context, const StoredSubtotal *), void *context)
{
    AUTO(buffer_done) Buffer sql = {0};
    buffer_add(&sql, "SELECT s.account, a.project, a.namespace, a.labels, a.dimensions, s.override, s.price,"
                     " s.resources, s.quantity, s.amount");
    buffer_add(&sql, reading.efficiency ? ", LENGTH(s.used), s.used, s.held, s.wasted" : "");
    buffer_add(&sql, " FROM subtotals s JOIN accounts a ON a.id = s.account WHERE s.revision = ?");
    if (reading.name)
        buffer_add(&sql, " AND EXISTS (SELECT 1 FROM lines l WHERE l.revision = s.revision AND l.account = s.account"
                         " AND l.name = (SELECT id FROM names WHERE name = ?))");
    buffer_add(&sql, " ORDER BY s.account");
    const Value *arguments = ARGUMENTS(INTEGER(revision), reading.name ? TEXT(reading.name) : (Value){0});
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql.data, arguments);
    for (bool more = true; more && rows_next(&rows);) {
        StoredSubtotal stored = {.account_id = rows_integer(&rows)};
        Subtotal *subtotal = &stored.subtotal;
        subtotal->account.project = rows_text(&rows);
        subtotal->account.namespace = rows_text(&rows);
        subtotal->account.labels = rows_text(&rows);
        subtotal->account.dimensions = rows_text(&rows);
        subtotal->override = (int)rows_integer(&rows);
        subtotal->price = rows_decimal(&rows);
        subtotal->resources = rows_integer(&rows);
        subtotal->totals.quantity = rows_decimal(&rows);
        subtotal->totals.amount = rows_decimal(&rows);
        if (reading.efficiency)
            read_efficiency(&rows, &subtotal->efficiency);
        more = visit(context, &stored);
    }
}

static const Attributes *read_attributes(Rows *rows, Attributes *attributes)
{
    if (!rows_integer(rows))
        return NULL;
    attributes->pod = rows_text(rows);
    attributes->device = rows_text(rows);
    attributes->node = rows_text(rows);
    attributes->workload = rows_text(rows);
    attributes->labels = rows_text(rows);
    attributes->sources = rows_text(rows);
    return attributes;
}

void ledger_visit_lines(Ledger *ledger, int64_t revision, int64_t account_id, LineReading reading,
                        bool (*visit)(void *context, const StoredLine *), void *context)
{
    AUTO(buffer_done) Buffer sql = {0};
    buffer_add(&sql, "SELECT n.name, l.points, l.total, l.quantity, l.amount");
    buffer_add(&sql, reading.efficiency ? ", LENGTH(l.used), l.used" : "");
    buffer_add(&sql,
               reading.attributes ? ", l.attributes, t.pod, t.device, t.node, t.workload, t.labels, t.sources" : "");
    buffer_add(&sql, " FROM lines l JOIN names n ON n.id = l.name");
    buffer_add(&sql, reading.attributes ? " LEFT JOIN attributes t ON t.id = l.attributes" : "");
    buffer_add(&sql, " WHERE l.revision = ? AND l.account = ?");
    buffer_add(&sql, reading.name ? " AND n.name = ?" : " ORDER BY n.name");
    const Value *arguments =
        ARGUMENTS(INTEGER(revision), INTEGER(account_id), reading.name ? TEXT(reading.name) : (Value){0});
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql.data, arguments);
    for (bool more = true; more && rows_next(&rows);) {
        StoredLine line = {.name = rows_text(&rows)};
        line.points = rows_integer(&rows);
        line.sum = rows_decimal(&rows);
        line.totals.quantity = rows_decimal(&rows);
        line.totals.amount = rows_decimal(&rows);
        bool read = reading.efficiency && rows_integer(&rows);
        Decimal used = reading.efficiency ? rows_decimal(&rows) : (Decimal){0};
        line.used = read ? &used : NULL;
        Attributes attributes;
        line.attributes = reading.attributes ? read_attributes(&rows, &attributes) : NULL;
        more = visit(context, &line);
    }
}

typedef struct {
    Ledger *ledger;
    int64_t revision;
    Usage *usage;
    Account account;
} UsageReader;

static bool read_resource(void *context, const StoredLine *line)
{
    const UsageReader *reader = context;
    Usage *usage = reader->usage;
    Arena *arena = &usage->arena;
    Resource *resource = ARRAY_PUSH(&usage->resources);
    *resource = (Resource){line->sum, reader->account, arena_strdup(arena, line->name), .points = line->points};
    if (line->used)
        resource->used = memcpy(arena_alloc(arena, 1, sizeof(Decimal)), line->used, sizeof(Decimal));
    const Attributes *set = line->attributes;
    if (set)
        *usage_attributes(usage, resource) = (Attributes){
            arena_strdup(arena, set->pod),      arena_strdup(arena, set->device), arena_strdup(arena, set->node),
            arena_strdup(arena, set->workload), arena_strdup(arena, set->labels), arena_strdup(arena, set->sources)};
    return true;
}

static bool read_account(void *context, const StoredSubtotal *stored)
{
    UsageReader *reader = context;
    Arena *arena = &reader->usage->arena;
    const Account *account = &stored->subtotal.account;
    reader->account = (Account){arena_strdup(arena, account->project), arena_strdup(arena, account->namespace),
                                arena_strdup(arena, account->labels), arena_strdup(arena, account->dimensions)};
    ledger_visit_lines(reader->ledger, reader->revision, stored->account_id,
                       (LineReading){.attributes = true, .efficiency = true}, read_resource, reader);
    return true;
}

void ledger_usage(Ledger *ledger, const Hour *hour, Usage *usage)
{
    const Revision *revision = &hour->result;
    AUTO(arena_done) Arena arena = {0};
    Recipe recipe = ledger_recipe(ledger, revision->recipe, &arena);
    *usage = (Usage){.type = recipe.type, .start = hour->id.start, .step = recipe.step, .coverage = revision->coverage};
    usage->coverage.steps = arena_strdup(&usage->arena, revision->coverage.steps);
    usage->coverage.missing = arena_strdup(&usage->arena, revision->coverage.missing);
    usage->note = arena_strdup(&usage->arena, revision->note);
    ledger_visit_subtotals(ledger, revision->id, (LineReading){0}, read_account,
                           &(UsageReader){.ledger = ledger, .revision = revision->id, .usage = usage});
    usage_sort(usage);
}

Terms ledger_terms(Ledger *ledger, int64_t id, Arena *arena)
{
    Terms terms = {.currency = "", .time_zone = "", .unit = "", .divisor = 1};
    Error error;
    if (terms_decode(ledger_document(ledger, id, arena), arena, &terms, &error) < 0)
        ledger_abort(ledger, &error);
    return terms;
}

Recipe ledger_recipe(Ledger *ledger, int64_t id, Arena *arena)
{
    Recipe recipe = {.step = HOUR};
    Error error;
    if (recipe_decode(ledger_document(ledger, id, arena), arena, &recipe, &error) < 0)
        ledger_abort(ledger, &error);
    return recipe;
}
