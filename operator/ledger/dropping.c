#include "ledger/dropping.h"

#include "ledger/private.h"

enum { HOURS_AT_ONCE = 48, LINES_AT_ONCE = 100000, NAMES_AT_ONCE = 5000 };

#define OF_HOUR " WHERE start = ? AND cluster = ? AND item_key = ?"
#define OF_ITS_RESULTS " WHERE revision IN (SELECT id FROM revisions" OF_HOUR ")"

typedef ARRAY(HourId) HourIds;

static HourIds find_some(Ledger *ledger, const char *biller, HourRange range, Arena *arena)
{
    static const char sql[] =
        "SELECT h.start, h.cluster, h.item_key, r.resources FROM hours h"
        " JOIN revisions r ON r.id = h.revision WHERE h.start >= ? AND h.start < ? AND h.meter = ?"
        " AND h.next_try = 0 AND h.lines_dropped = 0 ORDER BY h.start LIMIT ?";
    const Value *arguments = ARGUMENTS(INTEGER(range.from), INTEGER(range.to), TEXT(biller), INTEGER(HOURS_AT_ONCE));
    HourIds hours = {0};
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, arguments);
    for (int64_t lines = 0; lines < LINES_AT_ONCE && rows_next(&rows); lines += rows_integer(&rows)) {
        HourId *hour = ARRAY_PUSH(&hours);
        hour->start = rows_integer(&rows);
        hour->cluster = rows_copy(&rows, arena);
        hour->key = rows_copy(&rows, arena);
    }
    return hours;
}

int64_t ledger_drop_lines(Ledger *ledger, const char *biller, HourRange range, int64_t *dropped)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) HourIds hours = find_some(ledger, biller, range, &arena);
    ARRAY_FOREACH (hour, &hours) {
        const Value *id = ARGUMENTS(INTEGER(hour->start), TEXT(hour->cluster), TEXT(hour->key));
        database_execute(&ledger->database, "DELETE FROM line_blocks" OF_ITS_RESULTS, id);
        database_execute(&ledger->database, "DELETE FROM lines" OF_ITS_RESULTS, id);
        database_execute(&ledger->database, "UPDATE hours SET lines_dropped = 1" OF_HOUR, id);
    }
    *dropped += (int64_t)hours.count;
    return hours.count ? hours.items[hours.count - 1].start : range.to;
}

bool ledger_drop_names(Ledger *ledger)
{
    Database *database = &ledger->database;
    const int64_t first = database_integer(database, "SELECT MIN(id) FROM names", NULL);
    if (!first || database_integer(database, "SELECT 1 FROM lines LIMIT 1", NULL))
        return false;
    database_execute(database, "DELETE FROM names WHERE id < ?", ARGUMENTS(INTEGER(first + NAMES_AT_ONCE)));
    return true;
}
