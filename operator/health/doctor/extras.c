#include "health/doctor/extras.h"

#include "base/text.h"
#include "health/probes/silence.h"

static void add_keys(const Reading *reading, const Answer *answer, Map *keys)
{
    ARRAY_FOREACH (row, &answer->rows) {
        const char *namespace = pairs_get(row, PROBE_NAMESPACE), *name = text_or(pairs_get(row, PROBE_NAME), "");
        if (row_is_of_cluster(row, reading->cluster->name))
            map_entry(keys, namespace && *name ? arena_printf(&reading->probe->arena, "%s/%s", namespace, name) : name);
    }
}

/* `name` and `namespace` are the labels on which they meet. */
static Meeting gather(const Reading *reading, const char *live, const char *expanded, const char *name,
                      const char *namespace)
{
    Probe *probe = reading->probe;
    const Pairs *columns =
        COLUMNS({PROBE_CLUSTER, reading->live.usage.mappers.cluster}, {PROBE_NAME, name}, {PROBE_NAMESPACE, namespace});
    const Answer *extra = reading_group(reading, live, expanded, columns);
    const Answer *usage = probe_group(probe, reading->live.usage.query, columns);
    Meeting meeting = {.failure = text_or(extra->failure, usage->failure)};
    add_keys(reading, extra, &meeting.extra);
    add_keys(reading, usage, &meeting.usage);
    if (meeting.failure || map_count(&meeting.extra))
        return meeting;
    if (extra->rows.count) {
        meeting.silence = "every series is of another cluster";
        return meeting;
    }
    Silence silence = silence_gather(probe, expanded);
    meeting.silence = silence_judge(&silence, false, true, &probe->arena).message;
    return meeting;
}

void meeting_done(Meeting *meeting)
{
    map_done(&meeting->extra);
    map_done(&meeting->usage);
}

static Strings unmet_usage(const Meeting *meeting)
{
    Strings unmet = {0};
    MAP_FOREACH (entry, &meeting->usage)
        if (!map_has(&meeting->extra, entry->key))
            *ARRAY_PUSH(&unmet) = entry->key;
    return unmet;
}

Finding capacity_judge(const Meeting *meeting, const char *by, Arena *arena)
{
    if (meeting->failure)
        return (Finding){SEVERITY_BROKEN,
                         .message = arena_printf(arena, "meter.capacity.query fails: %s", meeting->failure)};
    if (meeting->silence)
        return (Finding){SEVERITY_BROKEN,
                         .message =
                             arena_printf(arena, "meter.capacity.query gives nothing, so no idle cost is billed: %s",
                                          meeting->silence)};
    if (map_has(&meeting->extra, ""))
        return (Finding){SEVERITY_BROKEN,
                         .message = arena_printf(arena,
                                                 "capacity series lack the label \"%s\", so the hour fails. Keep it in "
                                                 "meter.capacity.query, or correct meter.capacity.by",
                                                 by)};
    if (map_has(&meeting->usage, ""))
        return (Finding){SEVERITY_BROKEN,
                         .message =
                             arena_printf(arena,
                                          "usage series lack the label \"%s\", so what they hold is billed as idle too "
                                          "and hours are Partial. Keep it in usage.query, or correct meter.capacity.by",
                                          by)};
    AUTO(array_done) Strings unmet = unmet_usage(meeting);
    if (!unmet.count)
        return (Finding){SEVERITY_OK, .message = "there is capacity, and all usage fills some"};
    return (Finding){SEVERITY_WARNING,
                     .message = arena_printf(arena,
                                             "values of \"%s\" have usage and no capacity, and so no idle line: %s. "
                                             "Have meter.capacity.query list them, spelt the same",
                                             by, names_join(&unmet, "\"", arena))};
}

Finding used_judge(const Meeting *meeting, Arena *arena)
{
    if (meeting->failure)
        return (Finding){SEVERITY_WARNING,
                         .message =
                             arena_printf(arena, "meter.used fails, so efficiency is left out: %s", meeting->failure)};
    if (meeting->silence)
        return (Finding){SEVERITY_WARNING,
                         .message = arena_printf(arena, "meter.used gives nothing, so efficiency is left out: %s",
                                                 meeting->silence)};
    AUTO(array_done) Strings unmet = unmet_usage(meeting);
    if (!map_has(&meeting->extra, "") && unmet.count < map_count(&meeting->usage))
        return (Finding){SEVERITY_OK, .message = "there are readings, and the mappers fit them"};
    return (Finding){SEVERITY_WARNING,
                     .message = "the series of meter.used do not name the resources in use, so efficiency is left out. "
                                "They need the labels of usage.mappers, with the same values"};
}

Finding capacity_check(const Reading *reading)
{
    const Capacity *capacity = &reading->live.capacity;
    AUTO(meeting_done)
    Meeting meeting = gather(reading, capacity->query, reading->expanded.capacity.query, capacity->by, "");
    return capacity_judge(&meeting, capacity->by, &reading->probe->arena);
}

Finding used_check(const Reading *reading)
{
    const Mappers *mappers = &reading->live.usage.mappers;
    AUTO(meeting_done)
    Meeting meeting = gather(reading, reading->live.used, reading->expanded.used, mappers->name, mappers->namespace);
    return used_judge(&meeting, &reading->probe->arena);
}
