/* The ledger's results: revisions, with their subtotals and lines. */
#pragma once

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
} StoredLine;

/* Which rows are visited, and how much of each is read. The zero value is all rows, and no more than their charges. */
typedef struct {
    const char *name; /* only lines of this name, and the subtotals that have one */
    bool attributes, efficiency;
} LineReading;

/* Stores the hour's result, with its lines, as the revision after `before`, and fills in its id. The stored hour refers
 * to it after ledger_save_hour(). It ends the process if the figures do not add up. */
void ledger_add_revision(Ledger *ledger, Hour *hour, const Revision *before, const Usage *usage,
                         const Charges *charges);

/* Each visit borrows its argument and goes on while it returns true. Subtotals come in no stated order but always in
 * the same; lines come by name. */
void ledger_visit_subtotals(Ledger *ledger, int64_t revision, LineReading reading,
                            bool (*visit)(void *context, const StoredSubtotal *), void *context);
void ledger_visit_lines(Ledger *ledger, int64_t revision, int64_t account_id, LineReading reading,
                        bool (*visit)(void *context, const StoredLine *), void *context);

/* The usage behind the hour's result, sorted, as it was measured. */
void ledger_usage(Ledger *ledger, const Hour *hour, Usage *usage);
/* Each fails the transaction if the document is damaged. */
Terms ledger_terms(Ledger *ledger, int64_t id, Arena *arena);
Recipe ledger_recipe(Ledger *ledger, int64_t id, Arena *arena);
