#include "ledger/changes.h"

#include "ledger/private.h"

/* A reader that has missed more starts afresh. */
enum { CHANGES_KEPT = 50000 };

void changes_note(Ledger *ledger, int64_t from, int64_t to)
{
    const int64_t mark = (int64_t)(random_fraction() * UINT32_MAX);
    database_execute(&ledger->database,
                     "INSERT INTO changes VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM changes), ?, ?, ?)",
                     ARGUMENTS(INTEGER(from), INTEGER(to), INTEGER(mark)));
    database_execute(&ledger->database, "DELETE FROM changes WHERE id <= (SELECT MAX(id) FROM changes) - ?",
                     ARGUMENTS(INTEGER(CHANGES_KEPT)));
}

static ChangeCursor read_cursor(Rows *rows)
{
    ChangeCursor cursor = {true, .last_change = rows_integer(rows)};
    cursor.mark = rows_integer(rows);
    return cursor;
}

/* They come in order of their beginning. */
static void add_range(HourRanges *ranges, HourRange range)
{
    HourRange *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (!last || last->to < range.from)
        *ARRAY_PUSH(ranges) = range;
    else if (last->to < range.to)
        last->to = range.to;
}

/* False if the log does not go on from the cursor: its row has aged out, or was lost in a failover. */
static bool follow(Ledger *ledger, ChangeCursor *cursor, HourRanges *ranges)
{
    static const char sql[] = "SELECT id, mark, first_hour, end_hour FROM changes WHERE id >= ? ORDER BY first_hour";
    const ChangeCursor known = *cursor;
    bool continues = false;
    AUTO(rows_done) Rows rows = database_query(&ledger->database, sql, ARGUMENTS(INTEGER(known.last_change)));
    while (rows_next(&rows)) {
        const ChangeCursor row = read_cursor(&rows);
        if (row.last_change == known.last_change) {
            continues = row.mark == known.mark;
            continue;
        }
        continues |= row.last_change == 1; /* the log was empty, and is whole */
        *cursor = row.last_change > cursor->last_change ? row : *cursor;
        const int64_t from = rows_integer(&rows);
        add_range(ranges, (HourRange){from, rows_integer(&rows)});
    }
    return continues || !cursor->last_change;
}

HourRanges ledger_changes(Ledger *ledger, ChangeCursor *cursor)
{
    HourRanges ranges = {0};
    if (cursor->begun && follow(ledger, cursor, &ranges))
        return ranges;
    AUTO(rows_done)
    Rows rows = database_query(&ledger->database, "SELECT id, mark FROM changes ORDER BY id DESC LIMIT 1", NULL);
    *cursor = rows_next(&rows) ? read_cursor(&rows) : (ChangeCursor){.begun = true};
    ranges.count = 0;
    *ARRAY_PUSH(&ranges) = (HourRange){0, INT64_MAX};
    return ranges;
}

bool ranges_touch(const HourRanges *ranges, HourRange range)
{
    ARRAY_FOREACH (other, ranges)
        if (other->from < range.to && range.from < other->to)
            return true;
    return false;
}
