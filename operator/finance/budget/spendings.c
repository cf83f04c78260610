#include "finance/budget/spendings.h"

#include <inttypes.h>

#include "base/text.h"
#include "ledger/hours.h"
#include "ledger/omissions.h"

const Spending *spendings_want(Spendings *spendings, Cover *cover)
{
    AUTO(buffer_done) Buffer key = {0};
    cover_spell(cover, &key);
    const bool known = map_has(&spendings->by_cover, key.data);
    Spending *spending = map_value(&spendings->by_cover, key.data, sizeof *spending);
    if (known)
        cover_done(cover);
    else
        spending->cover = *cover;
    *cover = (Cover){0};
    spending->wanted = true;
    return spending;
}

static void spending_free(Spending *spending)
{
    cover_done(&spending->cover);
    spent_hours_done(&spending->hours);
    free(spending);
}

static void forget_unwanted(Spendings *spendings)
{
    for (MapEntry *entry = map_first(&spendings->by_cover), *next; entry; entry = next) {
        Spending *spending = entry->value;
        next = map_next(entry);
        if (spending->wanted)
            spending->wanted = false;
        else
            spending_free(map_remove(&spendings->by_cover, entry->key));
    }
}

static Digest digest_omissions(Ledger *ledger)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(buffer_done) Buffer text = {0};
    AUTO(array_done) Omissions omissions = ledger_omissions(ledger, &arena);
    ARRAY_FOREACH (one, &omissions)
        buffer_printf(&text, "%s %s %s %s %" PRId64 "\n", one->model, one->cluster, one->item, one->method, one->since);
    return digest_of(buffer_text(&text), text.length);
}

/* Nothing is kept for the time before the ledger's first hour, however early a grant begins. */
static int64_t origin_of(const Cover *cover, int64_t first_hour, int64_t now)
{
    const int64_t today = now - now % DAY;
    const int64_t origin = (cover->period.from < today ? cover->period.from : today) - FORECAST_REACH;
    const int64_t first = (first_hour ? first_hour : today) - FORECAST_REACH;
    return origin > first ? origin : first;
}

int spendings_update(Spendings *spendings, Ledger *ledger, const char *cluster, int64_t now, Error *error)
{
    forget_unwanted(spendings);
    if (!map_count(&spendings->by_cover))
        return 0;
    ledger_begin(ledger, LEDGER_READ);
    const Digest omissions = digest_omissions(ledger);
    const int64_t first_hour = ledger_next_hour(ledger, 0);
    AUTO(array_done) SpendingList fresh = {0};
    AUTO(array_done) SpendingList known = {0};
    MAP_FOREACH (entry, &spendings->by_cover) {
        Spending *spending = entry->value;
        const int64_t origin = origin_of(&spending->cover, first_hour, now);
        const bool holds =
            spending->read && spending->hours.origin == origin && text_equal(omissions.text, spendings->omissions.text);
        if (!holds)
            spent_hours_done(&spending->hours);
        *ARRAY_PUSH(holds ? &known : &fresh) = spending;
        spending->hours.origin = origin;
        spending->read = true;
    }
    AUTO(array_done) HourRanges changed = ledger_changes(ledger, &spendings->cursor);
    if (ledger_end(ledger, error) < 0)
        return -1;

    /* Hours that nobody opened are in no table, and come with the clock alone. */
    if (hour_of(spendings->read_at) < hour_of(now))
        *ARRAY_PUSH(&changed) = (HourRange){hour_of(spendings->read_at), hour_of(now)};
    spendings->omissions = omissions;
    spendings->read_at = now;
    ARRAY_FOREACH (range, &changed)
        if (spendings_read(&known, *range, ledger, cluster, now, error) < 0)
            return -1;
    return spendings_read(&fresh, (HourRange){0, INT64_MAX}, ledger, cluster, now, error);
}

bool spendings_are_current(const Spendings *spendings, Ledger *ledger)
{
    ChangeCursor cursor = spendings->cursor;
    ledger_begin(ledger, LEDGER_READ);
    AUTO(array_done) HourRanges changed = ledger_changes(ledger, &cursor);
    const Digest omissions = digest_omissions(ledger);
    return ledger_end(ledger, &(Error){0}) == 0 && !changed.count &&
           text_equal(omissions.text, spendings->omissions.text);
}

void spendings_done(Spendings *spendings)
{
    MAP_FOREACH (entry, &spendings->by_cover)
        spending_free(entry->value);
    map_done(&spendings->by_cover);
    *spendings = (Spendings){0};
}
