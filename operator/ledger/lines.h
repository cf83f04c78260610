/* The ledger's results: revisions, with their subtotals and lines. */
#pragma once

#include "ledger/format/block.h"
#include "ledger/format/recipe.h"
#include "ledger/format/terms.h"
#include "ledger/hours.h"

typedef struct {
    int64_t account_id;
    Subtotal subtotal;
} StoredSubtotal;

typedef struct {
    Totals totals;
    Decimal sum;
    const char *name;
    int64_t points;
    const Attributes *attributes; /* NULL if it has none, or they were not asked for */
    const Decimal *used;          /* the same */
    bool dropped;                 /* it stands for all of a subtotal's, which are gone */
} StoredLine;

typedef ARRAY(int64_t) AccountIds;

/* Lines that would not come before this one in order of amount. */
typedef struct {
    bool set, dearest_first;
    Decimal amount;
} AmountBar;

/* Which rows are visited, and how much of each is read. The zero value is all rows, and no more than their charges. */
typedef struct {
    const AccountIds *accounts; /* optional; only theirs, and it must have the `row` of each too */
    LineTests tests;
    bool attributes, efficiency;
} LineReading;

/* Stores the hour's result, with its lines, as the revision after `before`, and fills in its id. The stored hour refers
 * to it after ledger_save_hour(). It ends the process if the figures do not add up. */
void ledger_add_revision(Ledger *ledger, Hour *hour, const Revision *before, const Usage *usage,
                         const Charges *charges);

/* Each visit borrows its argument and goes on while it returns true. Subtotals come by account id. */
void ledger_visit_subtotals(Ledger *ledger, int64_t revision, LineReading reading,
                            bool (*visit)(void *context, const StoredSubtotal *), void *context);

/* Reads all of a result's lines at once, when it is first asked for some. Start with the first two members. */
typedef struct {
    Ledger *ledger;
    const LineReading *reading;
    const AmountBar *bar; /* optional; those lines are only counted, and it may move during a visit */
    int64_t rows_read;    /* lines from schema 1, which cost as much as subtotals; the caller may reset it */

    /* Private. */
    int64_t revision;
    ARRAY(PackedBlock) blocks;
    const PackedBlock *open;
    BlockReader reader;
    const char *passing;
} LineCursor;

/* The lines of one subtotal, by name. Returns how many were counted and not visited: all, if `visit` is NULL. Accounts
 * are quickest in the subtotals' order. */
int64_t line_cursor_visit(LineCursor *cursor, int64_t revision, int64_t account_id,
                          bool (*visit)(void *context, const StoredLine *), void *context);
void line_cursor_done(LineCursor *cursor);

/* The usage behind the hour's result, sorted, as it was measured. Its lines may not have been dropped. */
void ledger_usage(Ledger *ledger, const Hour *hour, Usage *usage);
/* Each fails the transaction if the document is damaged. */
Terms ledger_terms(Ledger *ledger, int64_t id, Arena *arena);
Recipe ledger_recipe(Ledger *ledger, int64_t id, Arena *arena);
