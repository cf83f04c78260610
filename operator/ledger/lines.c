/* The reading half of lines.h. */
#include "ledger/lines.h"

#include <inttypes.h>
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

/* No account has the id 0, so the list is never empty. */
static void add_accounts(const char *lead, const AccountIds *accounts, Buffer *sql)
{
    if (!accounts)
        return;
    buffer_printf(sql, "%s IN (0", lead);
    ARRAY_FOREACH (id, accounts)
        buffer_printf(sql, ",%" PRId64, *id);
    buffer_add_char(sql, ')');
}

static void fail_on_damage(Ledger *ledger, int64_t revision, Error damage)
{
    const int64_t start =
        database_integer(&ledger->database, "SELECT start FROM revisions WHERE id = ?", ARGUMENTS(INTEGER(revision)));
    error_prefix(&damage, "%s", timestamp_format(start).text);
    ledger_abort(ledger, &damage);
}

static int read_payer(Rows *rows, AccountRow *row, StoredSubtotal *stored, Error *error)
{
    StoredAccount found;
    if (account_row_read(row, rows, error) < 0)
        return -1;
    if (!account_row_find(row, stored->account_id, &found))
        return error_set(error, ERROR_INVALID, "a stored account is missing; restore a backup");
    stored->subtotal.account = found.account;
    return 0;
}

void ledger_visit_subtotals(Ledger *ledger, int64_t revision, LineReading reading,
                            bool (*visit)(void *context, const StoredSubtotal *), void *context)
{
    AUTO(buffer_done) Buffer sql = {0};
    buffer_add(&sql, "SELECT s.account, s.override, s.price, s.resources, s.quantity, s.amount");
    buffer_add(&sql, reading.efficiency ? ", LENGTH(s.used), s.used, s.held, s.wasted" : "");
    buffer_add(&sql, ", " ACCOUNT_COLUMNS " FROM subtotals s LEFT JOIN accounts a ON a.id = s.account"
                     " WHERE s.revision = ?");
    add_accounts(" AND s.account", reading.accounts, &sql);
    buffer_add(&sql, " ORDER BY s.account");
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql.data, ARGUMENTS(INTEGER(revision)));
    AUTO(account_row_done) AccountRow row = {0};
    Error damage;
    for (bool more = true; more && rows_next(&rows);) {
        StoredSubtotal stored = {.account_id = rows_integer(&rows)};
        Subtotal *subtotal = &stored.subtotal;
        subtotal->override = (int)rows_integer(&rows);
        subtotal->price = rows_decimal(&rows);
        subtotal->resources = rows_integer(&rows);
        subtotal->totals.quantity = rows_decimal(&rows);
        subtotal->totals.amount = rows_decimal(&rows);
        if (reading.efficiency)
            read_efficiency(&rows, &subtotal->efficiency);
        if (read_payer(&rows, &row, &stored, &damage) < 0) {
            fail_on_damage(ledger, revision, damage);
            return;
        }
        more = visit(context, &stored);
    }
}

static void fetch_blocks(LineCursor *cursor)
{
    static const char sql[] =
        "SELECT first_account, last_account, lines, body FROM line_blocks WHERE revision = ? ORDER BY number";
    AUTO(rows_done) Rows rows = database_query(&cursor->ledger->database, sql, ARGUMENTS(INTEGER(cursor->revision)));
    while (rows_next(&rows)) {
        PackedBlock *block = ARRAY_PUSH(&cursor->blocks);
        block->first_account = rows_integer(&rows);
        block->last_account = rows_integer(&rows);
        block->lines = rows_integer(&rows);
        const Value body = rows_value(&rows);
        buffer_append(&block->body, body.text, (size_t)body.integer);
    }
}

/* Results from schema 1 have a row for each line. */
static void fetch_rows(LineCursor *cursor)
{
    const LineTests *tests = &cursor->reading->tests;
    const bool named = tests->count == 1 && tests->items->cells == 1U << CELL_NAME && tests->items->values.count == 1 &&
                       !tests->items->parts.count;
    AUTO(buffer_done) Buffer sql = {0};
    buffer_add(&sql, "SELECT l.account, n.name, l.points, l.total, l.quantity, l.amount FROM lines l"
                     " JOIN names n ON n.id = l.name WHERE l.revision = ?");
    add_accounts(" AND l.account", cursor->reading->accounts, &sql);
    buffer_add(&sql, named ? " AND l.name = (SELECT id FROM names WHERE name = ?)" : "");
    buffer_add(&sql, " ORDER BY l.account, n.name");
    const Value *arguments =
        ARGUMENTS(INTEGER(cursor->revision), named ? TEXT(tests->items->values.items[0]) : (Value){0});
    AUTO(rows_done) Rows rows = database_query(&cursor->ledger->database, sql.data, arguments);
    AUTO(block_writer_done) BlockWriter writer = {0};
    for (; rows_next(&rows); cursor->rows_read++) {
        const int64_t account = rows_integer(&rows);
        const char *cells[CELL_KINDS] = {0};
        for (CellKind kind = CELL_NAME; kind <= CELL_AMOUNT; kind++)
            cells[kind] = rows_text(&rows);
        if (block_writer_add(&writer, account, cells))
            *ARRAY_PUSH(&cursor->blocks) = block_writer_take(&writer);
    }
    if (writer.block.lines)
        *ARRAY_PUSH(&cursor->blocks) = block_writer_take(&writer);
}

static void forget_blocks(LineCursor *cursor)
{
    ARRAY_FOREACH (block, &cursor->blocks)
        buffer_done(&block->body);
    cursor->blocks.count = 0;
    cursor->open = NULL;
}

static Decimal decimal_cell(BlockReader *reader, CellKind kind, size_t line)
{
    const char *text = block_cell(reader, kind, line);
    Decimal value = {0};
    if (!reader->damage.kind && decimal_parse_rounding(text, strlen(text), &value, &reader->damage) < 0)
        error_prefix(&reader->damage, "a stored figure is damaged");
    return value;
}

static bool visit_line(LineCursor *cursor, size_t at, Decimal amount, bool (*visit)(void *context, const StoredLine *),
                       void *context)
{
    BlockReader *reader = &cursor->reader;
    StoredLine line = {{decimal_cell(reader, CELL_QUANTITY, at), amount},
                       decimal_cell(reader, CELL_SUM, at),
                       block_cell(reader, CELL_NAME, at),
                       .points = strtoll(block_cell(reader, CELL_POINTS, at), NULL, 10)};
    Decimal used;
    if (cursor->reading->efficiency && *block_cell(reader, CELL_USED, at)) {
        used = decimal_cell(reader, CELL_USED, at);
        line.used = &used;
    }
    Attributes attributes;
    if (cursor->reading->attributes && *block_cell(reader, CELL_DESCRIBED, at)) {
        attributes = (Attributes){block_cell(reader, CELL_POD, at),    block_cell(reader, CELL_DEVICE, at),
                                  block_cell(reader, CELL_NODE, at),   block_cell(reader, CELL_WORKLOAD, at),
                                  block_cell(reader, CELL_LABELS, at), block_cell(reader, CELL_SOURCES, at)};
        line.attributes = &attributes;
    }
    return !reader->damage.kind && visit(context, &line);
}

static bool is_barred(const AmountBar *bar, Decimal amount)
{
    return bar && bar->set && (bar->dearest_first ? 1 : -1) * decimal_compare(amount, bar->amount) <= 0;
}

static int compare_to_run(const void *account, const void *run)
{
    const int64_t wanted = *(const int64_t *)account, found = ((const LineRun *)run)->account;
    return (wanted > found) - (wanted < found);
}

/* Returns whether to go on. */
static bool visit_block(LineCursor *cursor, const PackedBlock *block, int64_t account, int64_t *counted,
                        bool (*visit)(void *context, const StoredLine *), void *context)
{
    BlockReader *reader = &cursor->reader;
    if (cursor->open != block) {
        block_open(reader, cursor->open = block);
        cursor->passing = block_sift(reader, &cursor->reading->tests);
    }
    const LineRun *run = reader->runs.count
                             ? bsearch(&account, reader->runs.items, reader->runs.count, sizeof *run, compare_to_run)
                             : NULL;
    for (size_t line = run ? run->first : 0; run && line < run->end; line++) {
        if (!cursor->passing[line])
            continue;
        const Decimal amount = visit ? decimal_cell(reader, CELL_AMOUNT, line) : (Decimal){0};
        if (!visit || is_barred(cursor->bar, amount))
            ++*counted;
        else if (!visit_line(cursor, line, amount, visit, context))
            return false;
    }
    return !reader->damage.kind;
}

int64_t line_cursor_visit(LineCursor *cursor, int64_t revision, int64_t account_id,
                          bool (*visit)(void *context, const StoredLine *), void *context)
{
    if (cursor->revision != revision) {
        forget_blocks(cursor);
        cursor->revision = revision;
        fetch_blocks(cursor);
        if (!cursor->blocks.count)
            fetch_rows(cursor);
    }
    const PackedBlock *block =
        cursor->open && cursor->open->first_account < account_id ? cursor->open : cursor->blocks.items;
    int64_t counted = 0;
    for (; block && block < cursor->blocks.items + cursor->blocks.count && block->first_account <= account_id; block++)
        if (account_id <= block->last_account && !visit_block(cursor, block, account_id, &counted, visit, context))
            break;
    if (cursor->reader.damage.kind)
        fail_on_damage(cursor->ledger, revision, cursor->reader.damage);
    return counted;
}

void line_cursor_done(LineCursor *cursor)
{
    forget_blocks(cursor);
    array_done(&cursor->blocks);
    block_reader_done(&cursor->reader);
}

typedef struct {
    LineCursor *cursor;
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
    line_cursor_visit(reader->cursor, reader->revision, stored->account_id, read_resource, reader);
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
    const LineReading whole = {.attributes = true, .efficiency = true};
    AUTO(line_cursor_done) LineCursor cursor = {ledger, .reading = &whole};
    ledger_visit_subtotals(ledger, revision->id, (LineReading){0}, read_account,
                           &(UsageReader){.cursor = &cursor, .revision = revision->id, .usage = usage});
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
