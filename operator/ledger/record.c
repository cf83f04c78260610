/* The writing half of lines.h. */
#include "base/invariant.h"
#include "base/text.h"
#include "ledger/lines.h"
#include "ledger/private.h"

/* A subtotal on its way into the ledger. */
typedef struct {
    int64_t account;
    const Subtotal *subtotal;
    size_t first_line;
} Entry;

typedef ARRAY(Entry) Entries;

static int compare_ids(const void *left, const void *right)
{
    const int64_t order = ((const Entry *)left)->account - ((const Entry *)right)->account;
    return (order > 0) - (order < 0);
}

#define READING(read, number) ((read) ? DECIMAL(number) : TEXT(""))

static void insert_subtotals(Database *database, int64_t revision, const Entries *entries)
{
    AUTO(batch_done) Batch batch = {.database = database, .table = "subtotals"};
    ARRAY_FOREACH (entry, entries) {
        const Subtotal *subtotal = entry->subtotal;
        const Efficiency *efficiency = &subtotal->efficiency;
        batch_add(&batch,
                  ARGUMENTS(INTEGER(revision), INTEGER(entry->account), INTEGER(subtotal->override),
                            DECIMAL(subtotal->price), INTEGER(subtotal->resources), DECIMAL(subtotal->totals.quantity),
                            DECIMAL(subtotal->totals.amount), READING(efficiency->read, efficiency->used),
                            READING(efficiency->read, efficiency->held),
                            READING(efficiency->read, efficiency->wasted)));
    }
}

static bool add_line(BlockWriter *writer, int64_t account, const Resource *resource, const Totals *totals)
{
    const Attributes *set = resource->attributes ? resource->attributes : &NO_ATTRIBUTES;
    const DecimalText points = decimal_format(decimal_from_integer(resource->points)),
                      sum = decimal_format(resource->sum), quantity = decimal_format(totals->quantity),
                      amount = decimal_format(totals->amount),
                      used = resource->used ? decimal_format(*resource->used) : (DecimalText){0};
    const char *const cells[CELL_KINDS] = {[CELL_NAME] = resource->name,
                                           [CELL_POINTS] = points.text,
                                           [CELL_SUM] = sum.text,
                                           [CELL_QUANTITY] = quantity.text,
                                           [CELL_AMOUNT] = amount.text,
                                           [CELL_USED] = used.text,
                                           [CELL_DESCRIBED] = resource->attributes ? "1" : "",
                                           [CELL_POD] = set->pod,
                                           [CELL_DEVICE] = set->device,
                                           [CELL_NODE] = set->node,
                                           [CELL_WORKLOAD] = set->workload,
                                           [CELL_LABELS] = set->labels,
                                           [CELL_SOURCES] = set->sources};
    return block_writer_add(writer, account, cells);
}

static void insert_lines(Database *database, int64_t revision, const Entries *entries, const Usage *usage,
                         const Charges *charges)
{
    AUTO(block_writer_done) BlockWriter writer = {0};
    int64_t number = 0;
    size_t left = charges->lines.count;
    ARRAY_FOREACH (entry, entries) {
        for (size_t line = entry->first_line; line < entry->first_line + (size_t)entry->subtotal->resources; line++) {
            const bool full =
                add_line(&writer, entry->account, &usage->resources.items[line], &charges->lines.items[line]);
            if (--left && !full)
                continue;
            PackedBlock block = block_writer_take(&writer);
            database_execute(database, "INSERT INTO line_blocks VALUES (?, ?, ?, ?, ?, ?)",
                             ARGUMENTS(INTEGER(revision), INTEGER(++number), INTEGER(block.first_account),
                                       INTEGER(block.last_account), INTEGER(block.lines), BYTES(block.body)));
            buffer_done(&block.body);
        }
    }
}

/* Rows go in by rising key, which leaves the pages of a table full. */
static void insert_charges(Ledger *ledger, const Hour *hour, const Usage *usage, const Charges *charges)
{
    AUTO(array_done) Entries entries = {0};
    AUTO(freep) int64_t *ids = xcalloc(charges->subtotals.count + 1, sizeof *ids);
    accounts_number(ledger, hour->id, charges, ids);
    for (size_t i = 0, line = 0; i < charges->subtotals.count; i++) {
        const Subtotal *subtotal = &charges->subtotals.items[i];
        *ARRAY_PUSH(&entries) = (Entry){ids[i], subtotal, line};
        line += (size_t)subtotal->resources;
    }
    ARRAY_SORT(&entries, compare_ids);
    insert_subtotals(&ledger->database, hour->result.id, &entries);
    insert_lines(&ledger->database, hour->result.id, &entries, usage, charges);
}

static void check_money(const Revision *revision, const Revision *before, const Usage *usage, const Charges *charges)
{
    INVARIANT(charges_add_up(charges));
    INVARIANT(totals_equal(&charges->totals, &revision->totals));
    INVARIANT(charges->lines.count == usage->resources.count && (int64_t)charges->lines.count == revision->resources);
    INVARIANT(revision->number == before->number + 1);
    Decimal amount = text_equal(before->currency, revision->currency) ? before->totals.amount : (Decimal){0};
    INVARIANT(decimal_add(&amount, revision->delta, &(Error){0}) == 0 &&
              decimal_compare(amount, revision->totals.amount) == 0);
}

void ledger_add_revision(Ledger *ledger, Hour *hour, const Revision *before, const Usage *usage, const Charges *charges)
{
    Database *database = &ledger->database;
    Revision *revision = &hour->result;
    check_money(revision, before, usage, charges);
    revision->id = database_integer(database, "SELECT MAX(id) FROM revisions", NULL) + 1;
    database_execute(
        database,
        "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ARGUMENTS(INTEGER(revision->id), INTEGER(hour->id.start), TEXT(hour->id.cluster), TEXT(hour->id.key),
                  INTEGER(revision->number), INTEGER(revision->created), TEXT(revision->reason),
                  INTEGER(revision->correction), INTEGER(revision->terms), INTEGER(revision->recipe),
                  TEXT(phase_name(revision->phase)), TEXT(revision->coverage.steps),
                  INTEGER(revision->coverage.checked), INTEGER(revision->coverage.unlabelled), TEXT(revision->note),
                  TEXT(revision->currency), INTEGER(revision->resources), DECIMAL(revision->totals.quantity),
                  DECIMAL(revision->totals.amount), DECIMAL(revision->delta), TEXT(revision->digest),
                  INTEGER(revision->digest_version), TEXT(revision->coverage.missing),
                  INTEGER(revision->coverage.undescribed)));
    insert_charges(ledger, hour, usage, charges);
    database_execute(database, "UPDATE meters SET sequence = sequence + 1 WHERE name = ?",
                     ARGUMENTS(TEXT(hour->biller)));
}
