/* The writing half of lines.h. */
#include <string.h>

#include "base/map.h"
#include "ledger/lines.h"
#include "ledger/private.h"

/* A table that gives each distinct text a number. */
typedef struct {
    Database *database;
    const char *table, *column;
    int64_t last_id;
} Dictionary;

typedef struct {
    const char *text;
    int64_t id;
    bool added;   /* it has just got its number, and the caller inserts its row */
    size_t place; /* in the caller's list */
} Word;

/* Numbers at most BATCH_VALUES words, with one query. */
static void look_up(Dictionary *dictionary, Word *words, size_t count)
{
    AUTO(buffer_done) Buffer sql = {0};
    AUTO(freep) Value *arguments = xcalloc(count + 1, sizeof *arguments);
    buffer_printf(&sql, "SELECT %s, id FROM %s WHERE %s IN ", dictionary->column, dictionary->table,
                  dictionary->column);
    for (size_t i = 0; i < count; i++) {
        buffer_add(&sql, i ? ",?" : "(?");
        arguments[i] = TEXT(words[i].text);
    }
    buffer_add_char(&sql, ')');

    AUTO(map_done) Map ids = {0};
    AUTO(rows_done) Rows rows = database_query(dictionary->database, sql.data, arguments);
    while (rows_next(&rows)) {
        MapEntry *entry = map_entry(&ids, rows_text(&rows));
        entry->value = (void *)(intptr_t)rows_integer(&rows);
    }
    for (Word *word = words; word < words + count; word++) {
        MapEntry *entry = map_entry(&ids, word->text);
        word->added = !entry->value;
        if (word->added)
            entry->value = (void *)(intptr_t)++dictionary->last_id;
        word->id = (intptr_t)entry->value;
    }
}

static size_t chunk_length(size_t first, size_t count)
{
    return count - first < BATCH_VALUES ? count - first : BATCH_VALUES;
}

static Word *number_accounts(Database *database, const Charges *charges, Arena *arena)
{
    size_t count = charges->subtotals.count;
    Word *words = arena_alloc(arena, count, sizeof *words);
    for (size_t i = 0; i < count; i++) {
        const Account *account = &charges->subtotals.items[i].account;
        AUTO(buffer_done) Buffer key = {0};
        buffer_printf(&key, "%s%c%s%c%s", account->project, '\0', account->namespace, '\0', account->labels);
        words[i].text = arena_strdup(arena, digest_of(key.data, key.length).text);
    }
    Dictionary accounts = {database, "accounts", "digest",
                           database_integer(database, "SELECT MAX(id) FROM accounts", NULL)};
    for (size_t first = 0; first < count; first += BATCH_VALUES)
        look_up(&accounts, words + first, chunk_length(first, count));

    AUTO(batch_done) Batch batch = {.database = database, .table = "accounts"};
    for (size_t i = 0; i < count; i++) {
        const Account *account = &charges->subtotals.items[i].account;
        if (words[i].added)
            batch_add(&batch, ARGUMENTS(INTEGER(words[i].id), TEXT(words[i].text), TEXT(account->project),
                                        TEXT(account->namespace), TEXT(account->labels)));
    }
    return words;
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(((const Word *)left)->text, ((const Word *)right)->text);
}

/* The number of each resource's name. They are looked up in order, so that each page of the index is visited once. */
static int64_t *number_names(Database *database, const Usage *usage, Arena *arena)
{
    size_t count = usage->resources.count;
    AUTO(freep) Word *words = xcalloc(count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = (Word){.text = usage->resources.items[i].name, .place = i};
    array_sort(words, count, sizeof *words, compare_words);

    int64_t *ids = arena_alloc(arena, count, sizeof *ids);
    Dictionary names = {database, "names", "name", database_integer(database, "SELECT MAX(id) FROM names", NULL)};
    /* One name may serve two accounts, so each chunk is inserted before the next is looked up. */
    for (size_t first = 0; first < count; first += BATCH_VALUES) {
        size_t length = chunk_length(first, count);
        look_up(&names, words + first, length);
        AUTO(batch_done) Batch batch = {.database = database, .table = "names"};
        for (const Word *word = words + first; word < words + first + length; word++) {
            ids[word->place] = word->id;
            if (word->added)
                batch_add(&batch, ARGUMENTS(INTEGER(word->id), TEXT(word->text)));
        }
    }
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

/* Rows go in by rising key, which leaves the pages of the table full. */
static void insert_lines(Database *database, int64_t revision, const Usage *usage, const Charges *charges)
{
    AUTO(arena_done) Arena arena = {0};
    const Word *accounts = number_accounts(database, charges, &arena);
    const int64_t *names = number_names(database, usage, &arena);
    AUTO(array_done) ARRAY(RowKey) subtotal_keys = {0};
    AUTO(array_done) ARRAY(RowKey) line_keys = {0};
    for (size_t i = 0, line = 0; i < charges->subtotals.count; i++) {
        *ARRAY_PUSH(&subtotal_keys) = (RowKey){accounts[i].id, 0, i};
        for (int64_t n = 0; n < charges->subtotals.items[i].resources; n++, line++)
            *ARRAY_PUSH(&line_keys) = (RowKey){accounts[i].id, names[line], line};
    }
    ARRAY_SORT(&subtotal_keys, compare_keys);
    ARRAY_SORT(&line_keys, compare_keys);

    AUTO(batch_done) Batch subtotals = {.database = database, .table = "subtotals"};
    ARRAY_FOREACH (key, &subtotal_keys) {
        const Subtotal *subtotal = &charges->subtotals.items[key->index];
        batch_add(&subtotals, ARGUMENTS(INTEGER(revision), INTEGER(key->account), INTEGER(subtotal->override),
                                        DECIMAL(subtotal->price), INTEGER(subtotal->resources),
                                        DECIMAL(subtotal->totals.quantity), DECIMAL(subtotal->totals.amount)));
    }
    AUTO(batch_done) Batch lines = {.database = database, .table = "lines"};
    ARRAY_FOREACH (key, &line_keys) {
        const Resource *resource = &usage->resources.items[key->index];
        const Totals *totals = &charges->lines.items[key->index];
        batch_add(&lines,
                  ARGUMENTS(INTEGER(revision), INTEGER(key->account), INTEGER(key->name), INTEGER(resource->points),
                            DECIMAL(resource->sum), DECIMAL(totals->quantity), DECIMAL(totals->amount)));
    }
}

void ledger_add_revision(Ledger *ledger, const Hour *hour, Revision *revision, const Usage *usage,
                         const Charges *charges)
{
    Database *database = &ledger->database;
    revision->id = database_integer(database, "SELECT MAX(id) FROM revisions", NULL) + 1;
    database_execute(
        database, "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ARGUMENTS(INTEGER(revision->id), INTEGER(hour->id.start), TEXT(hour->id.cluster), TEXT(hour->id.key),
                  INTEGER(revision->number), INTEGER(revision->created), TEXT(revision->reason),
                  INTEGER(revision->correction), INTEGER(revision->terms), INTEGER(revision->recipe),
                  TEXT(phase_name(revision->phase)), TEXT(revision->coverage.steps),
                  INTEGER(revision->coverage.checked), INTEGER(revision->coverage.unlabelled), TEXT(revision->note),
                  TEXT(revision->currency), INTEGER(revision->resources), DECIMAL(revision->totals.quantity),
                  DECIMAL(revision->totals.amount), DECIMAL(revision->delta), TEXT(revision->digest)));
    insert_lines(database, revision->id, usage, charges);
    database_execute(database, "UPDATE meters SET sequence = sequence + 1 WHERE name = ?",
                     ARGUMENTS(TEXT(hour->meter)));
}
