#include "health/doctor/allowlist.h"

static bool has_key(const Listing *listing, size_t number)
{
    MAP_FOREACH (object, &listing->objects)
        if (*listed_value(object->value, number))
            return true;
    return false;
}

Finding allowlist_judge(const Listing *listing, Arena *arena)
{
    const char *metric = listing_metric(listing->kind), *flag = listing_allowlist(listing->kind, &listing->keys, arena);
    if (listing->failure.kind)
        return (Finding){SEVERITY_BROKEN,
                         .message = arena_printf(arena, "the query for %s fails, so hours are Partial: %s", metric,
                                                 listing->failure.message)};
    /* kube-state-metrics may leave the metric out unless it has an allowlist. */
    if (!map_count(&listing->objects))
        return (Finding){
            SEVERITY_BROKEN,
            .message = arena_printf(
                arena,
                "Prometheus has no series of %s, so hours are Partial. Scrape kube-state-metrics, and start it with %s",
                metric, flag)};
    if (!listing->labelled)
        return (Finding){
            SEVERITY_BROKEN,
            .message = arena_printf(
                arena, "%s has none of the objects' own keys, so hours are Partial. Start kube-state-metrics with %s",
                metric, flag)};

    AUTO(array_done) Strings absent = {0};
    for (size_t i = 0; i < listing->keys.count; i++)
        if (!has_key(listing, i))
            *ARRAY_PUSH(&absent) = listing->keys.items[i];
    if (!absent.count)
        return (Finding){SEVERITY_OK, .message = arena_printf(arena, "%s has each key that a dimension reads", metric)};
    return (Finding){SEVERITY_WARNING,
                     .message =
                         arena_printf(arena,
                                      "no series of %s has %s, so the next source is taken. If some object has it, "
                                      "check the spelling, and that kube-state-metrics has these among its keys: %s",
                                      metric, names_join(&absent, "", arena), flag)};
}
