/* The writing half of lines.h. */
#include <string.h>

#include "base/crypto.h"
#include "base/invariant.h"
#include "base/text.h"
#include "ledger/lines.h"
#include "ledger/private.h"

/* A table that gives each distinct text a number. */
typedef struct {
    Database *database;
    const char *table, *column;
} Dictionary;

typedef struct {
    const char *text;
    size_t place; /* in the caller's list */
    int64_t id;   /* 0 if it has none yet */
} Word;

typedef ARRAY(Word) Words;

static int compare_words(const void *left, const void *right)
{
    return strcmp(((const Word *)left)->text, ((const Word *)right)->text);
}

/* Finds the stored numbers of some sorted words, with one query. */
static void look_up_some(const Dictionary *dictionary, Word *words, size_t count)
{
    AUTO(buffer_done) Buffer sql = {0};
    AUTO(freep) Value *arguments = xcalloc(count + 1, sizeof *arguments);
    buffer_printf(&sql, "SELECT %s, id FROM %s WHERE %s IN ", dictionary->column, dictionary->table,
                  dictionary->column);
    for (size_t i = 0; i < count; i++) {
        buffer_add(&sql, i ? ",?" : "(?");
        arguments[i] = TEXT(words[i].text);
    }
    buffer_add(&sql, ") ORDER BY 1"); /* by bytes, on either back end */

    AUTO(rows_done) Rows rows = database_query(dictionary->database, sql.data, arguments);
    for (Word *word = words; rows_next(&rows);) {
        const char *text = rows_text(&rows);
        int64_t id = rows_integer(&rows);
        for (int order; word < words + count && (order = strcmp(word->text, text)) <= 0; word++)
            word->id = order == 0 ? id : 0;
    }
}

/* Gives the words their stored numbers, and returns the highest number in use. It sorts them, so that each page of the
 * index is visited once. */
static int64_t look_up(const Dictionary *dictionary, Words *words)
{
    ARRAY_SORT(words, compare_words);
    AUTO(buffer_done) Buffer sql = {0};
    buffer_printf(&sql, "SELECT MAX(id) FROM %s", dictionary->table);
    int64_t last_id = database_integer(dictionary->database, sql.data, NULL);
    for (size_t first = 0; last_id && first < words->count; first += BATCH_VALUES) {
        size_t left = words->count - first;
        look_up_some(dictionary, words->items + first, left < BATCH_VALUES ? left : BATCH_VALUES);
    }
    return last_id;
}

/* Reports list accounts by number, so new ones are numbered in the subtotals' order. */
static int64_t *number_accounts(Database *database, const Charges *charges, Arena *arena)
{
    size_t count = charges->subtotals.count;
    Digest *digests = arena_alloc(arena, count, sizeof *digests);
    AUTO(array_done) Words words = {0};
    for (size_t i = 0; i < count; i++) {
        const Account *account = &charges->subtotals.items[i].account;
        AUTO(buffer_done) Buffer key = {0};
        buffer_printf(&key, "%s%c%s%c%s", account->project, '\0', account->namespace, '\0', account->labels);
        if (!text_empty(account->dimensions))
            buffer_printf(&key, "%c%s", '\0', account->dimensions);
        digests[i] = digest_of(key.data, key.length);
        *ARRAY_PUSH(&words) = (Word){.text = digests[i].text, .place = i};
    }
    int64_t last_id = look_up(&(Dictionary){database, "accounts", "digest"}, &words);
    int64_t *ids = arena_alloc(arena, count, sizeof *ids);
    ARRAY_FOREACH (word, &words)
        ids[word->place] = word->id;

    AUTO(batch_done) Batch batch = {.database = database, .table = "accounts"};
    for (size_t i = 0; i < count; i++) {
        const Account *account = &charges->subtotals.items[i].account;
        if (ids[i])
            continue;
        ids[i] = ++last_id;
        batch_add(&batch, ARGUMENTS(INTEGER(ids[i]), TEXT(digests[i].text), TEXT(account->project),
                                    TEXT(account->namespace), TEXT(account->labels), TEXT(account->dimensions)));
    }
    return ids;
}

/* Gives each place the number of its word. `store` is called for the first place of each word that is new. */
static void number_words(const Dictionary *dictionary, Words *words, const Usage *usage,
                         void (*store)(Batch *batch, const Word *word, const Resource *resource), int64_t *ids)
{
    int64_t last_id = look_up(dictionary, words);
    AUTO(batch_done) Batch batch = {.database = dictionary->database, .table = dictionary->table};
    ARRAY_FOREACH (word, words) {
        if (!word->id && word > words->items && compare_words(word - 1, word) == 0) {
            word->id = word[-1].id;
        } else if (!word->id) {
            word->id = ++last_id;
            store(&batch, word, &usage->resources.items[word->place]);
        }
        ids[word->place] = word->id;
    }
}

static void store_name(Batch *batch, const Word *word, const Resource *resource)
{
    batch_add(batch, ARGUMENTS(INTEGER(word->id), TEXT(resource->name)));
}

static int64_t *number_names(Database *database, const Usage *usage, Arena *arena)
{
    AUTO(array_done) Words words = {0};
    for (size_t i = 0; i < usage->resources.count; i++)
        *ARRAY_PUSH(&words) = (Word){.text = usage->resources.items[i].name, .place = i};
    int64_t *ids = arena_alloc(arena, words.count, sizeof *ids);
    number_words(&(Dictionary){database, "names", "name"}, &words, usage, store_name, ids);
    return ids;
}

static void store_attributes(Batch *batch, const Word *word, const Resource *resource)
{
    const Attributes *set = resource->attributes;
    batch_add(batch, ARGUMENTS(INTEGER(word->id), TEXT(word->text), TEXT(set->pod), TEXT(set->device), TEXT(set->node),
                               TEXT(set->workload), TEXT(set->labels), TEXT(set->sources)));
}

/* NULL if no resource has any. */
static int64_t *number_attributes(Database *database, const Usage *usage, Arena *arena)
{
    AUTO(array_done) Words words = {0};
    AUTO(buffer_done) Buffer key = {0};
    for (size_t i = 0; i < usage->resources.count; i++) {
        if (!usage->resources.items[i].attributes)
            continue;
        buffer_truncate(&key, 0);
        attributes_spell(usage->resources.items[i].attributes, &key);
        *ARRAY_PUSH(&words) = (Word){.text = arena_strdup(arena, digest_of(key.data, key.length).text), .place = i};
    }
    if (!words.count)
        return NULL;
    int64_t *ids = arena_alloc(arena, usage->resources.count, sizeof *ids);
    number_words(&(Dictionary){database, "attributes", "digest"}, &words, usage, store_attributes, ids);
    return ids;
}

typedef struct {
    int64_t account, name;
    size_t index;
} RowKey;

static int compare_keys(const void *left_pointer, const void *right_pointer)
{
    const RowKey *left = left_pointer, *right = right_pointer;
    int64_t order = left->account != right->account ? left->account - right->account : left->name - right->name;
    return (order > 0) - (order < 0);
}

#define READING(read, number) ((read) ? DECIMAL(number) : TEXT(""))

/* Rows go in by rising key, which leaves the pages of the table full. */
static void insert_lines(Database *database, int64_t revision, const Usage *usage, const Charges *charges)
{
    AUTO(arena_done) Arena arena = {0};
    const int64_t *accounts = number_accounts(database, charges, &arena);
    const int64_t *names = number_names(database, usage, &arena);
    const int64_t *attributes = number_attributes(database, usage, &arena);
    AUTO(array_done) ARRAY(RowKey) subtotal_keys = {0};
    AUTO(array_done) ARRAY(RowKey) line_keys = {0};
    for (size_t i = 0, line = 0; i < charges->subtotals.count; i++) {
        *ARRAY_PUSH(&subtotal_keys) = (RowKey){accounts[i], 0, i};
        for (int64_t n = 0; n < charges->subtotals.items[i].resources; n++, line++)
            *ARRAY_PUSH(&line_keys) = (RowKey){accounts[i], names[line], line};
    }
    ARRAY_SORT(&subtotal_keys, compare_keys);
    ARRAY_SORT(&line_keys, compare_keys);

    AUTO(batch_done) Batch subtotals = {.database = database, .table = "subtotals"};
    ARRAY_FOREACH (key, &subtotal_keys) {
        const Subtotal *subtotal = &charges->subtotals.items[key->index];
        const Efficiency *efficiency = &subtotal->efficiency;
        batch_add(&subtotals,
                  ARGUMENTS(INTEGER(revision), INTEGER(key->account), INTEGER(subtotal->override),
                            DECIMAL(subtotal->price), INTEGER(subtotal->resources), DECIMAL(subtotal->totals.quantity),
                            DECIMAL(subtotal->totals.amount), READING(efficiency->read, efficiency->used),
                            READING(efficiency->read, efficiency->held),
                            READING(efficiency->read, efficiency->wasted)));
    }
    AUTO(batch_done) Batch lines = {.database = database, .table = "lines"};
    ARRAY_FOREACH (key, &line_keys) {
        const Resource *resource = &usage->resources.items[key->index];
        const Totals *totals = &charges->lines.items[key->index];
        batch_add(&lines, ARGUMENTS(INTEGER(revision), INTEGER(key->account), INTEGER(key->name),
                                    INTEGER(resource->points), DECIMAL(resource->sum), DECIMAL(totals->quantity),
                                    DECIMAL(totals->amount), INTEGER(attributes ? attributes[key->index] : 0),
                                    READING(resource->used, *resource->used)));
    }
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
    insert_lines(database, revision->id, usage, charges);
    database_execute(database, "UPDATE meters SET sequence = sequence + 1 WHERE name = ?",
                     ARGUMENTS(TEXT(hour->biller)));
}
