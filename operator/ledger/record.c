/* The writing half of lines.h. */
#include "base/invariant.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/lines.h"
#include "ledger/private.h"

/* Accounts have no index, whose cost would grow with every label that was ever seen. One is used again if a
 * neighbouring hour of its method has it, or if it is among this many of the newest; otherwise it is stored once more.
 */
enum { NEWEST_ACCOUNTS = 16384 };

/* A subtotal on its way into the ledger. */
typedef struct {
    int64_t account; /* 0 until it is known */
    const Subtotal *subtotal;
    size_t first_line;
} Entry;

typedef ARRAY(Entry) Entries;

static int compare_to_entry(const void *account, const void *entry)
{
    return account_compare(account, &((const Entry *)entry)->subtotal->account);
}

static int compare_ids(const void *left, const void *right)
{
    const int64_t order = ((const Entry *)left)->account - ((const Entry *)right)->account;
    return (order > 0) - (order < 0);
}

typedef struct {
    Entries *entries;
    size_t known;
    int64_t last_id;
} Numbering;

static void recognise(void *context, int64_t id, const Account *account)
{
    Numbering *numbering = context;
    Entry *entry =
        bsearch(account, numbering->entries->items, numbering->entries->count, sizeof *entry, compare_to_entry);
    if (entry && !entry->account) {
        entry->account = id;
        numbering->known++;
    }
    numbering->last_id = id > numbering->last_id ? id : numbering->last_id;
}

/* Reports list accounts by number, so new ones are numbered in the subtotals' order. */
static void number_accounts(Ledger *ledger, HourId hour, Entries *entries)
{
    static const char of_neighbours[] =
        SELECT_ACCOUNTS " WHERE id IN (SELECT s.account FROM hours h JOIN subtotals s ON s.revision = h.revision"
                        " WHERE h.start IN (?, ?, ?) AND h.cluster = ? AND h.item_key = ?)";
    static const char newest[] = SELECT_ACCOUNTS " WHERE id > (SELECT MAX(id) FROM accounts) - ?";
    const Value *place = ARGUMENTS(INTEGER(hour.start - HOUR), INTEGER(hour.start), INTEGER(hour.start + HOUR),
                                   TEXT(hour.cluster), TEXT(hour.key));
    Numbering numbering = {.entries = entries};
    if (entries->count)
        accounts_visit(ledger, of_neighbours, place, recognise, &numbering);
    if (numbering.known < entries->count)
        accounts_visit(ledger, newest, ARGUMENTS(INTEGER(NEWEST_ACCOUNTS)), recognise, &numbering);

    AUTO(batch_done) Batch batch = {.database = &ledger->database, .table = "accounts"};
    ARRAY_FOREACH (entry, entries) {
        const Account *account = &entry->subtotal->account;
        if (entry->account)
            continue;
        entry->account = ++numbering.last_id;
        batch_add(&batch, ARGUMENTS(INTEGER(entry->account), TEXT(account->project), TEXT(account->namespace),
                                    TEXT(account->labels), TEXT(account->dimensions)));
    }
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
    size_t line = 0;
    ARRAY_FOREACH (subtotal, &charges->subtotals) {
        *ARRAY_PUSH(&entries) = (Entry){.subtotal = subtotal, .first_line = line};
        line += (size_t)subtotal->resources;
    }
    number_accounts(ledger, hour->id, &entries);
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
