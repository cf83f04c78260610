#include "billing/hours/schedule.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/hours/retry.h"

static void lane_free(Lane *lane)
{
    for (size_t kind = 0; kind < QUEUE_COUNT; kind++)
        array_done(&lane->queues[kind]);
    free(lane->cluster);
    free(lane->key);
    free(lane);
}

void schedule_clear(Schedule *schedule)
{
    MAP_FOREACH (entry, &schedule->lanes)
        for (size_t kind = 0; kind < QUEUE_COUNT; kind++)
            array_done(&((Lane *)entry->value)->queues[kind]);
}

static Lane *lane_of(Schedule *schedule, HourId id)
{
    AUTO(buffer_done) Buffer name = {0};
    buffer_printf(&name, "%s\n%s", id.cluster, id.key);
    Lane *lane = map_value(&schedule->lanes, name.data, sizeof *lane);
    if (!lane->cluster)
        *lane = (Lane){.cluster = xstrdup(id.cluster), .key = xstrdup(id.key)};
    return lane;
}

void schedule_add(Schedule *schedule, const Hour *hour, int64_t now)
{
    Lane *lane = lane_of(schedule, hour->id);
    int64_t start = hour->id.start;
    if (hour->tries)
        *ARRAY_PUSH(&lane->queues[QUEUE_RETRIES]) = (Due){start, -hour->next_try};
    else if (start >= listed_from(now))
        *ARRAY_PUSH(&lane->queues[QUEUE_RECENT]) = (Due){start, start};
    else
        *ARRAY_PUSH(&lane->queues[QUEUE_BACKLOG]) = (Due){start, -start};
}

static int compare_due(const void *left_pointer, const void *right_pointer)
{
    const Due *left = left_pointer, *right = right_pointer;
    int64_t order = left->order != right->order ? left->order - right->order : left->start - right->start;
    return (order > 0) - (order < 0);
}

static QueueKind next_queue(const Lane *lane)
{
    bool backlog = lane->queues[QUEUE_BACKLOG].count, retries = lane->queues[QUEUE_RETRIES].count;
    if (lane->queues[QUEUE_RECENT].count)
        return QUEUE_RECENT;
    if (retries && (lane->retry_next || !backlog))
        return QUEUE_RETRIES;
    return backlog ? QUEUE_BACKLOG : QUEUE_COUNT;
}

static bool lane_idle(const Lane *lane)
{
    return !lane->job && next_queue(lane) == QUEUE_COUNT;
}

void schedule_sort(Schedule *schedule)
{
    for (MapEntry *entry = map_first(&schedule->lanes), *next; entry; entry = next) {
        next = map_next(entry);
        Lane *lane = entry->value;
        for (size_t kind = 0; kind < QUEUE_COUNT; kind++)
            ARRAY_SORT(&lane->queues[kind], compare_due);
        if (lane_idle(lane))
            lane_free(map_remove(&schedule->lanes, entry->key));
    }
}

static bool has_room(const Schedule *schedule, const char *cluster, int64_t monotonic)
{
    int busy = 0, brisk = 0;
    MAP_FOREACH (entry, &schedule->lanes) {
        const Lane *lane = entry->value;
        if (!lane->job || !text_equal(lane->cluster, cluster))
            continue;
        busy++;
        brisk += monotonic - lane->started < SCHEDULE_SLOW_MS;
    }
    return brisk < SCHEDULE_PARALLEL && busy < SCHEDULE_MOST;
}

static bool goes_before(const Lane *lane, const Lane *other)
{
    bool recent = next_queue(lane) == QUEUE_RECENT;
    return recent != (next_queue(other) == QUEUE_RECENT) ? recent : lane->started < other->started;
}

Lane *schedule_take(Schedule *schedule, int64_t monotonic, HourId *id)
{
    Lane *best = NULL;
    MAP_FOREACH (entry, &schedule->lanes) {
        Lane *lane = entry->value;
        if (!lane->job && next_queue(lane) != QUEUE_COUNT && (!best || goes_before(lane, best)) &&
            has_room(schedule, lane->cluster, monotonic))
            best = lane;
    }
    if (!best)
        return NULL;
    QueueKind kind = next_queue(best);
    *id = (HourId){best->queues[kind].items[--best->queues[kind].count].start, best->cluster, best->key};
    best->retry_next = kind == QUEUE_BACKLOG;
    best->started = monotonic;
    return best;
}

static HourRun run_towards(const Lane *lane, int64_t start, int64_t stride)
{
    bool waits[SCHEDULE_LONGEST_RUN] = {0};
    for (size_t kind = 0; kind < QUEUE_COUNT; kind++)
        ARRAY_FOREACH (due, &lane->queues[kind]) {
            int64_t place = (stride > 0 ? due->start - start : start - due->start) / HOUR;
            if (place > 0 && place < SCHEDULE_LONGEST_RUN)
                waits[place] = true;
        }
    HourRun run = {start, stride, 1};
    while (run.count < SCHEDULE_LONGEST_RUN && waits[run.count])
        run.count++;
    return run;
}

HourRun schedule_run(const Lane *lane, int64_t start)
{
    HourRun later = run_towards(lane, start, HOUR);
    return later.count > 1 ? later : run_towards(lane, start, -HOUR);
}

size_t schedule_waiting(const Schedule *schedule, QueueKind kind)
{
    size_t count = 0;
    MAP_FOREACH (entry, &schedule->lanes)
        count += ((const Lane *)entry->value)->queues[kind].count;
    return count;
}

bool schedule_idle(const Schedule *schedule)
{
    MAP_FOREACH (entry, &schedule->lanes)
        if (!lane_idle(entry->value))
            return false;
    return true;
}

void schedule_done(Schedule *schedule)
{
    MAP_FOREACH (entry, &schedule->lanes)
        lane_free(entry->value);
    map_done(&schedule->lanes);
}
