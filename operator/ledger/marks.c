#include "ledger/marks.h"

#include "base/timestamp.h"
#include "ledger/private.h"

HourMarks ledger_marks(Ledger *ledger, HourRange range)
{
    /* Each term only ever rises: hours are never deleted, and a later result has a higher number. */
    static const char sql[] = "SELECT start, COUNT(*) + SUM(version) + SUM(revision) FROM hours"
                              " WHERE start >= ? AND start < ? GROUP BY start ORDER BY start";
    HourMarks marks = {0};
    AUTO(rows_done)
    Rows rows = database_query(&ledger->database, sql, ARGUMENTS(INTEGER(range.from), INTEGER(range.to)));
    while (rows_next(&rows)) {
        HourMark *mark = ARRAY_PUSH(&marks);
        mark->start = rows_integer(&rows);
        mark->mark = (uint64_t)rows_integer(&rows);
    }
    return marks;
}

HourRanges marks_compare(const HourMarks *before, const HourMarks *after)
{
    static const HourMark END = {.start = INT64_MAX};
    HourRanges changed = {0};
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        const HourMark *was = i < before->count ? &before->items[i] : &END;
        const HourMark *is = j < after->count ? &after->items[j] : &END;
        const int64_t start = was->start < is->start ? was->start : is->start;
        i += was->start == start;
        j += is->start == start;
        if (was->start == is->start && was->mark == is->mark)
            continue;
        if (!changed.count || changed.items[changed.count - 1].to != start)
            ARRAY_PUSH(&changed)->from = start;
        changed.items[changed.count - 1].to = start + HOUR;
    }
    return changed;
}
