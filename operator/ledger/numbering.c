/* Gives a result's accounts their ids.
 *
 * Accounts have no index, whose cost would grow with every label that was ever seen. One is used again if a
 * neighbouring hour of its method has it, or if it is among the newest; otherwise it is stored once more.
 *
 * Where many are new although the neighbours have others, they are likely to be gone soon, like the pods whose labels
 * made them. Those go into bundles, which take an eighth of the room and serve one result. One that has been in seven
 * gets a row after all. */
#include "base/timestamp.h"
#include "ledger/private.h"

enum { NEWEST_ACCOUNTS = 16384, FEWEST_BUNDLED = 32, MOST_COPIES = 7 };

typedef struct {
    const Charges *charges;
    int64_t *ids;    /* by subtotal; 0 until it is known */
    int64_t *copies; /* the same, in the bundles that were read */
    size_t known;
    int64_t last_id;
} Numbering;

static int compare_to_subtotal(const void *account, const void *subtotal)
{
    return account_compare(account, &((const Subtotal *)subtotal)->account);
}

static void recognise(void *context, const StoredAccount *stored)
{
    Numbering *numbering = context;
    numbering->last_id = stored->id > numbering->last_id ? stored->id : numbering->last_id;
    const Subtotal *first = numbering->charges->subtotals.items;
    const Subtotal *found =
        bsearch(&stored->account, first, numbering->charges->subtotals.count, sizeof *first, compare_to_subtotal);
    if (!found)
        return;
    const ptrdiff_t place = found - first;
    if (stored->copies > numbering->copies[place])
        numbering->copies[place] = stored->copies;
    if (!stored->copies && !numbering->ids[place]) {
        numbering->ids[place] = stored->id;
        numbering->known++;
    }
}

static bool is_young(const Numbering *numbering, size_t place)
{
    return !numbering->ids[place] && numbering->copies[place] < MOST_COPIES;
}

static void add_bundles(Numbering *numbering, Batch *batch)
{
    const Charges *charges = numbering->charges;
    size_t count = 0;
    for (size_t i = 0; i < charges->subtotals.count; i++)
        count += is_young(numbering, i);
    if (count < FEWEST_BUNDLED)
        return;

    const int64_t first_id = numbering->last_id + 1;
    AUTO(array_done) ARRAY(BundledAccount) young = {0};
    for (size_t i = 0; i < charges->subtotals.count; i++) {
        if (!is_young(numbering, i))
            continue;
        *ARRAY_PUSH(&young) = (BundledAccount){charges->subtotals.items[i].account, numbering->copies[i] + 1};
        numbering->ids[i] = ++numbering->last_id;
    }
    AUTO(bundle_done) Bundle bundle = {0};
    for (size_t next = 0; next < young.count;) {
        AUTO(buffer_done) Buffer frame = {0};
        const size_t taken = bundle_pack(&bundle, young.items + next, young.count - next, &frame);
        batch_add(batch, ARGUMENTS(INTEGER(first_id + (int64_t)next), TEXT(""), TEXT(""), TEXT(""), TEXT(""),
                                   INTEGER((int64_t)taken), BYTES(frame)));
        next += taken;
    }
}

static void add_rows(Numbering *numbering, Batch *batch)
{
    for (size_t i = 0; i < numbering->charges->subtotals.count; i++) {
        const Account *account = &numbering->charges->subtotals.items[i].account;
        if (numbering->ids[i])
            continue;
        numbering->ids[i] = ++numbering->last_id;
        batch_add(batch, ARGUMENTS(INTEGER(numbering->ids[i]), TEXT(account->project), TEXT(account->namespace),
                                   TEXT(account->labels), TEXT(account->dimensions), INTEGER(0), TEXT("")));
    }
}

/* Reports list accounts by number, so new ones are numbered in the subtotals' order. */
void accounts_number(Ledger *ledger, HourId hour, const Charges *charges, int64_t *ids)
{
    static const char of_neighbours[] =
        SELECT_ACCOUNTS " WHERE id IN (SELECT s.account FROM hours h JOIN subtotals s ON s.revision = h.revision"
                        " WHERE h.start IN (?, ?, ?) AND h.cluster = ? AND h.item_key = ?)";
    static const char newest[] = SELECT_ACCOUNTS " WHERE id > (SELECT MAX(id) FROM accounts) - ?";
    const size_t count = charges->subtotals.count;
    if (!count)
        return;
    AUTO(freep) int64_t *copies = xcalloc(count, sizeof *copies);
    Numbering numbering = {.charges = charges, .copies = copies};
    numbering.ids = ids;
    accounts_visit(ledger, of_neighbours,
                   ARGUMENTS(INTEGER(hour.start - HOUR), INTEGER(hour.start), INTEGER(hour.start + HOUR),
                             TEXT(hour.cluster), TEXT(hour.key)),
                   recognise, &numbering);
    if (numbering.known == count)
        return;
    const bool has_neighbours = numbering.last_id > 0;
    accounts_visit(ledger, newest, ARGUMENTS(INTEGER(NEWEST_ACCOUNTS)), recognise, &numbering);

    AUTO(batch_done) Batch batch = {.database = &ledger->database, .table = "accounts"};
    if (has_neighbours)
        add_bundles(&numbering, &batch);
    add_rows(&numbering, &batch);
}
