#include "init/scan.h"

#include <inttypes.h>
#include <math.h>

/* An answer is kept whole, beside an operator that may share the container's memory. */
enum { TRACK_LIMIT = 50000 };

typedef struct {
    Arena *arena;
    Map *tracks;
    int64_t origin; /* of the Tracks' values, or 0 if they have none */
} Reader;

static int on_series(void *context, const PromSeries *series, Error *error)
{
    const Reader *reader = context;
    if (!series->points.count)
        return 0;
    if (map_count(reader->tracks) == TRACK_LIMIT)
        return error_set(error, ERROR_INVALID, "the answer has more than %d series", TRACK_LIMIT);
    Pairs labels = pairs_copy(&series->labels, reader->arena);
    MapEntry *entry = map_entry(reader->tracks, json_print_pairs(&labels, reader->arena));
    if (!entry->value) {
        entry->value = arena_alloc(reader->arena, 1, sizeof(Track));
        *(Track *)entry->value =
            (Track){labels, series->points.items->time,
                    .values = reader->origin ? arena_alloc(reader->arena, RECENT_STEPS, sizeof(float)) : NULL};
    }
    Track *track = entry->value;
    ARRAY_FOREACH (point, &series->points) {
        float value = strtof(point->value, NULL);
        track->last = point->time;
        track->points++;
        if (reader->origin && isfinite(value))
            track->values[(point->time - reader->origin + RECENT_STEP - 1) / RECENT_STEP] = value;
    }
    return 0;
}

static void ask(Scanner *scanner, PromRange range, Reader *reader)
{
    Error error;
    if (scanner->failure.kind || range.first > range.last ||
        prom_query_range(&scanner->prom, range, on_series, reader, &error) == 0)
        return;
    scanner->failure = error;
    map_done(reader->tracks);
}

/* With an `end`, the range is the recent period. */
static const Map *answer(Scanner *scanner, PromRange range, int64_t end)
{
    const char *key = arena_printf(scanner->arena, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s", range.first,
                                   range.last, range.step, end, range.query);
    if (map_has(&scanner->answers, key))
        return map_get(&scanner->answers, key);
    Reader reader = {scanner->arena, arena_alloc(scanner->arena, 1, sizeof(Map)), end ? range.first : 0};
    ask(scanner, range, &reader);
    if (end > range.last)
        ask(scanner, prom_moment(range.query, end), &reader);
    if (!scanner->failure.kind)
        map_entry(&scanner->answers, key)->value = reader.tracks;
    return reader.tracks;
}

const Map *scan_range(Scanner *scanner, PromRange range)
{
    return answer(scanner, range, 0);
}

const Map *scan_recent(Scanner *scanner, const char *query)
{
    int64_t last = scanner->until - scanner->until % RECENT_STEP;
    int64_t first = last - (scanner->large ? 2 * HOUR : DAY);
    while (first < scanner->oldest && first < last)
        first += RECENT_STEP;
    return answer(scanner, (PromRange){query, first, last, RECENT_STEP}, scanner->until);
}

const Map *scan_between(Scanner *scanner, const char *query, int64_t from, int64_t to, int64_t step)
{
    from = from > scanner->oldest ? from : scanner->oldest;
    return scan_range(scanner, (PromRange){query, from - from % step + step, to - to % step, step});
}

Track scan_extent(const Map *answer)
{
    Track extent = {0};
    MAP_FOREACH (entry, answer) {
        const Track *track = entry->value;
        extent.first = extent.first && extent.first < track->first ? extent.first : track->first;
        extent.last = extent.last > track->last ? extent.last : track->last;
        extent.points = extent.points > track->points ? extent.points : track->points;
    }
    return extent;
}

static int64_t past_step(const Scanner *scanner)
{
    return scanner->large ? DAY : HOUR;
}

int64_t scan_last(Scanner *scanner, const char *query, int64_t reach)
{
    int64_t last =
        scanner->large ? scan_extent(scan_between(scanner, query, scanner->until - DAY, scanner->until, HOUR)).last : 0;
    for (int64_t to = scanner->until; !last && to > scanner->oldest && to > scanner->until - reach; to -= SCAN_SPAN)
        last = scan_extent(scan_between(scanner, query, to - SCAN_SPAN, to, past_step(scanner))).last;
    return last;
}

int64_t scan_first(Scanner *scanner, const char *query, int64_t seen)
{
    int64_t first = seen;
    for (int64_t to = seen, found; to > scanner->oldest; to -= SCAN_SPAN, first = found)
        if (!(found = scan_extent(scan_between(scanner, query, to - SCAN_SPAN, to, past_step(scanner))).first))
            break;
    static const int64_t steps[] = {DAY, HOUR, MINUTE};
    for (size_t i = !scanner->large; i + 1 < COUNT_OF(steps); i++) {
        int64_t found = scan_extent(scan_between(scanner, query, first - steps[i], first, steps[i + 1])).first;
        first = found ? found : first;
    }
    return first;
}

int64_t scan_silence(Scanner *scanner, const char *query, int64_t first, int64_t seen)
{
    int64_t step = past_step(scanner), missed = seen / step - (first - 1) / step;
    for (int64_t to = seen; to >= first; to -= SCAN_SPAN)
        missed -= (int64_t)scan_extent(scan_between(scanner, query, to - SCAN_SPAN, to, step)).points;
    /* One missed step may be one lost scrape. */
    return missed > 1 ? missed * step : 0;
}

int scanner_take_failure(Scanner *scanner, Error *error)
{
    if (!scanner->failure.kind)
        return 0;
    *error = scanner->failure;
    scanner->failure = (Error){0};
    return -1;
}

void scanner_done(Scanner *scanner)
{
    MAP_FOREACH (entry, &scanner->answers)
        map_done(entry->value);
    map_done(&scanner->answers);
}
