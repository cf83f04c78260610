#include "ledger/changes.h"

#include "ledger/private.h"

void changes_note(Ledger *ledger, int64_t from, int64_t to)
{
    database_execute(&ledger->database, "INSERT INTO changes VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM changes), ?, ?)",
                     ARGUMENTS(INTEGER(from), INTEGER(to)));
}

HourRanges ledger_changes(Ledger *ledger, ChangeCursor *cursor)
{
    static const char sql[] = "SELECT id, first_hour, end_hour FROM changes WHERE id > ? ORDER BY first_hour";
    HourRanges ranges = {0};
    if (!cursor->begun) {
        *cursor = (ChangeCursor){true, database_integer(&ledger->database, "SELECT MAX(id) FROM changes", NULL)};
        *ARRAY_PUSH(&ranges) = (HourRange){0, INT64_MAX};
        return ranges;
    }
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(INTEGER(cursor->last_change)));
    while (rows_next(&rows)) {
        const int64_t id = rows_integer(&rows);
 const int64_t from = rows_integer(&rows);
 const int64_t to = rows_integer(&rows);
        cursor->last_change = id > cursor->last_change ? id : cursor->last_change;
        if (!ranges.count || ranges.items[ranges.count - 1].to < from)
            *ARRAY_PUSH(&ranges) = (HourRange){from, to};
        else if (ranges.items[ranges.count - 1].to < to)
            ranges.items[ranges.count - 1].to = to;
    }
    return ranges;
}

bool ranges_touch(const HourRanges *ranges, HourRange range)
{
    ARRAY_FOREACH (other, ranges)
        if (other->from < range.to && range.from < other->to)
            return true;
    return false;
}
