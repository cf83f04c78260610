#include "ledger/references.h"

#include <inttypes.h>

#include "ledger/private.h"

/* Each counts the rows that break one rule. */
static const Pair RULES[] = {
    {"hours whose result is not their latest revision",
     "SELECT COUNT(*) FROM hours h WHERE revision <> COALESCE((SELECT MAX(id) FROM revisions r"
     " WHERE (r.start, r.cluster, r.item_key) = (h.start, h.cluster, h.item_key)), 0)"},
    {"hours that are Billed or Partial without a result",
     "SELECT COUNT(*) FROM hours WHERE revision = 0 AND phase IN ('Billed', 'Partial')"},
    {"revisions of no hour", "SELECT COUNT(*) FROM revisions r WHERE NOT EXISTS (SELECT 1 FROM hours h"
                             " WHERE (r.start, r.cluster, r.item_key) = (h.start, h.cluster, h.item_key))"},
    {"results that were stored and are missing",
     "SELECT (SELECT COALESCE(SUM(sequence), 0) FROM meters) - (SELECT COUNT(*) FROM revisions)"
     " - (SELECT COUNT(*) FROM periods WHERE closed > 0)"},
    {"invoices of no month, or not in its phase",
     "SELECT COUNT(*) FROM invoices i WHERE NOT EXISTS (SELECT 1 FROM periods p"
     " WHERE (p.series, p.month) = (i.series, i.month) AND (p.closed > 0) = (i.number > 0))"},
    {"lines more or fewer than the revisions count",
     "SELECT ABS((SELECT COUNT(*) FROM lines) + (SELECT COALESCE(SUM(lines), 0) FROM line_blocks)"
     " - (SELECT COALESCE(SUM(resources), 0) FROM revisions r WHERE NOT EXISTS (SELECT 1 FROM hours h"
     " WHERE (r.start, r.cluster, r.item_key) = (h.start, h.cluster, h.item_key) AND h.lines_dropped > 0)))"},
};

Strings ledger_broken_references(Ledger *ledger, Arena *arena)
{
    Strings faults = {0};
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        int64_t count = database_integer(&ledger->database, RULES[i].value, NULL);
        if (count)
            *ARRAY_PUSH(&faults) = arena_printf(arena, "%s: %" PRId64, RULES[i].name, count);
    }
    return faults;
}
