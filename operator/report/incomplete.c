#include "report/incomplete.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "billing/meter/coverage.h"

enum { HOURS_NAMED = 3, CLUSTERS_NAMED = 5 };

static IncompleteHour *entry_of(Incomplete *incomplete, const Hour *hour)
{
    size_t at = 0;
    for (size_t end = incomplete->hours.count; at < end;) {
        size_t middle = at + (end - at) / 2;
        if (incomplete->hours.items[middle].start <= hour->id.start)
            at = middle + 1;
        else
            end = middle;
    }
    if (at && incomplete->hours.items[at - 1].start == hour->id.start)
        return &incomplete->hours.items[at - 1];
    ARRAY_PUSH(&incomplete->hours);
    IncompleteHour *entry = &incomplete->hours.items[at];
    memmove(entry + 1, entry, (incomplete->hours.count - 1 - at) * sizeof *entry);
    *entry = (IncompleteHour){.start = hour->id.start, .phase = hour->phase};
    return entry;
}

static int compare_dates(const void *left, const void *right)
{
    return (int)((date_in_utc(*(const Date *)left) - date_in_utc(*(const Date *)right)) / DAY);
}

void incomplete_note_hour(Incomplete *incomplete, const Hour *hour, const Terms *terms)
{
    enum { NAME_LIMIT = 32 };
    if (hour->lines_dropped && hour->result.resources && hour->id.start > incomplete->last_dropped) {
        incomplete->dropped++;
        incomplete->last_dropped = hour->id.start;
    }
    incomplete->efficiency |= terms->efficiency;
    ARRAY_FOREACH (dimension, &terms->dimensions)
        if (map_count(&incomplete->dimensions) < NAME_LIMIT)
            map_entry(&incomplete->dimensions, dimension->name);
}

void incomplete_pass(Incomplete *incomplete, const Hour *hour)
{
    map_entry(&incomplete->clusters, hour->id.cluster);
}

void incomplete_add(Incomplete *incomplete, const Hour *hour, Date date)
{
    map_entry(&incomplete->clusters, hour->id.cluster)->value = incomplete;
    const bool failed = hour->phase == PHASE_FAILED;
    if (*hour->message && (!incomplete->cause.length || (failed && !incomplete->cause_failed))) {
        incomplete->cause_failed = failed;
        buffer_truncate(&incomplete->source, 0);
        buffer_truncate(&incomplete->cluster, 0);
        buffer_truncate(&incomplete->cause, 0);
        buffer_printf(&incomplete->source, "%s %s%s%s", timestamp_format(hour->id.start).text,
                      text_or(hour->item, hour->model), *hour->item ? "/" : "", hour->method);
        buffer_add(&incomplete->cluster, hour->id.cluster);
        buffer_add(&incomplete->cause, hour->message);
    }
    IncompleteHour *entry = entry_of(incomplete, hour);
    entry->phase = phase_combine(entry->phase, hour->phase);
    if (entry->day_count == COUNT_OF(entry->days) ||
        bsearch(&date, entry->days, entry->day_count, sizeof date, compare_dates))
        return;
    entry->days[entry->day_count++] = date;
    array_sort(entry->days, entry->day_count, sizeof date, compare_dates);
}

static void name_clusters(const Incomplete *incomplete, Buffer *out)
{
    AUTO(array_done) Strings names = {0};
    MAP_FOREACH (entry, &incomplete->clusters)
        if (entry->value)
            *ARRAY_PUSH(&names) = entry->key;
    ARRAY_SORT(&names, strings_compare);
    for (size_t i = 0; i < names.count && i < CLUSTERS_NAMED; i++)
        buffer_printf(out, "%s %s", i ? "," : " on", names.items[i]);
    if (names.count > CLUSTERS_NAMED)
        buffer_printf(out, " and %zu more", names.count - CLUSTERS_NAMED);
}

void incomplete_describe(const Incomplete *incomplete, Buffer *out)
{
    const IncompleteHour *hours = incomplete->hours.items;
    size_t count = incomplete->hours.count;
    buffer_printf(out, "%zu %s incomplete", count, count > 1 ? "hours are" : "hour is");
    if (map_count(&incomplete->clusters) > 1)
        name_clusters(incomplete, out);
    buffer_add(out, ", so the amounts may be too low:");
    for (size_t i = 0; i < count && i < HOURS_NAMED; i++)
        buffer_printf(out, "%s %s (%s)", i ? "," : "", timestamp_format(hours[i].start).text,
                      phase_name(hours[i].phase));
    if (count > HOURS_NAMED)
        buffer_printf(out, " and %zu more, up to %s", count - HOURS_NAMED,
                      timestamp_format(hours[count - 1].start).text);
}

void incomplete_explain(const Incomplete *incomplete, Buffer *out)
{
    if (!incomplete->cause.length)
        return;
    buffer_printf(out, "\n  %s", incomplete->source.data);
    if (map_count(&incomplete->clusters) > 1)
        buffer_printf(out, " on %s", buffer_text(&incomplete->cluster));
    buffer_printf(out, ": %s", incomplete->cause.data);
}

void incomplete_describe_dropped(const Incomplete *incomplete, Buffer *out)
{
    buffer_printf(out,
                  "the lines of %" PRId64 " %s before %s are gone (--keep-lines): their charges have " DROPPED
                  " as name, pod, node, device and workload, so a search or filter on those misses them",
                  incomplete->dropped, incomplete->dropped > 1 ? "hours" : "hour",
                  timestamp_format(incomplete->last_dropped + HOUR).text);
}

void incomplete_done(Incomplete *incomplete)
{
    array_done(&incomplete->hours);
    buffer_done(&incomplete->source);
    buffer_done(&incomplete->cluster);
    buffer_done(&incomplete->cause);
    map_done(&incomplete->clusters);
    map_done(&incomplete->dimensions);
}
