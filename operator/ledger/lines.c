/* The reading half of lines.h. */
#include "ledger/lines.h"

#include "base/timestamp.h"
#include "ledger/private.h"

#define SELECT_SUBTOTALS                                                                                         \
    "SELECT s.account, a.project, a.namespace, a.labels, s.override, s.price, s.resources, s.quantity, s.amount" \
    " FROM subtotals s JOIN accounts a ON a.id = s.account WHERE s.revision = ?"
#define WITH_NAME                                                                                \
    " AND EXISTS (SELECT 1 FROM lines l WHERE l.revision = s.revision AND l.account = s.account" \
    " AND l.name = (SELECT id FROM names WHERE name = ?))"

void ledger_visit_subtotals(Ledger *ledger, int64_t revision, const char *name,
                            bool (*visit)(void *context, const StoredSubtotal *), void *context)
{
    const char *sql = name ? SELECT_SUBTOTALS WITH_NAME " ORDER BY s.account" : SELECT_SUBTOTALS " ORDER BY s.account";
    const Value *arguments = ARGUMENTS(INTEGER(revision), name ? TEXT(name) : (Value){0});
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    for (bool more = true; more && rows_next(&rows);) {
        StoredSubtotal stored = {.account_id = rows_integer(&rows)};
        Subtotal *subtotal = &stored.subtotal;
        subtotal->account.project = rows_text(&rows);
        subtotal->account.namespace = rows_text(&rows);
        subtotal->account.labels = rows_text(&rows);
        subtotal->override = (int)rows_integer(&rows);
        subtotal->price = rows_decimal(&rows);
        subtotal->resources = rows_integer(&rows);
        subtotal->totals.quantity = rows_decimal(&rows);
        subtotal->totals.amount = rows_decimal(&rows);
        more = visit(context, &stored);
    }
}

#define SELECT_LINES                                                                                    \
    "SELECT n.name, l.points, l.total, l.quantity, l.amount FROM lines l JOIN names n ON n.id = l.name" \
    " WHERE l.revision = ? AND l.account = ?"

void ledger_visit_lines(Ledger *ledger, int64_t revision, int64_t account_id, const char *name,
                        bool (*visit)(void *context, const StoredLine *), void *context)
{
    const char *sql = name ? SELECT_LINES " AND n.name = ?" : SELECT_LINES " ORDER BY n.name";
    const Value *arguments = ARGUMENTS(INTEGER(revision), INTEGER(account_id), name ? TEXT(name) : (Value){0});
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    for (bool more = true; more && rows_next(&rows);) {
        StoredLine line = {.name = rows_text(&rows)};
        line.points = rows_integer(&rows);
        line.sum = rows_decimal(&rows);
        line.totals.quantity = rows_decimal(&rows);
        line.totals.amount = rows_decimal(&rows);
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
    *ARRAY_PUSH(&reader->usage->resources) =
        (Resource){line->sum, reader->account, arena_strdup(&reader->usage->arena, line->name), line->points};
    return true;
}

static bool read_account(void *context, const StoredSubtotal *stored)
{
    UsageReader *reader = context;
    Arena *arena = &reader->usage->arena;
    const Account *account = &stored->subtotal.account;
    reader->account = (Account){arena_strdup(arena, account->project), arena_strdup(arena, account->namespace),
                                arena_strdup(arena, account->labels)};
    ledger_visit_lines(reader->ledger, reader->revision, stored->account_id, NULL, read_resource, reader);
    return true;
}

void ledger_usage(Ledger *ledger, const Revision *revision, Usage *usage)
{
    AUTO(arena_done) Arena arena = {0};
    Recipe recipe = ledger_recipe(ledger, revision->recipe, &arena);
    *usage = (Usage){.type = recipe.type, .step = recipe.step, .coverage = revision->coverage};
    usage->coverage.steps = arena_strdup(&usage->arena, revision->coverage.steps);
    usage->coverage.missing = arena_strdup(&usage->arena, revision->coverage.missing);
    usage->note = arena_strdup(&usage->arena, revision->note);
    ledger_visit_subtotals(ledger, revision->id, NULL, read_account,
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
