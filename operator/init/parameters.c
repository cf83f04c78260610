#include "init/parameters.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "health/doctor/windows.h"
#include "prom/posix.h"

const char *pattern_of(const Strings *names, Arena *arena)
{
    AUTO(buffer_done) Buffer pattern = {0};
    ARRAY_FOREACH (name, names) {
        buffer_separate(&pattern, "|");
        for (const unsigned char *at = (const unsigned char *)*name; *at; at++) {
            if (isalnum(*at) || *at >= 0x80 || strchr("_-/:", *at))
                buffer_add_char(&pattern, (char)*at);
            else
                buffer_printf(&pattern, *at == '.' ? "[%c]" : "\\\\x%02x", *at);
        }
    }
    return arena_strdup(arena, buffer_text(&pattern));
}

/* A DaemonSet's pods end in 5 characters that change when they are replaced. */
static const char *pattern_of_pod(const char *pod, Arena *arena)
{
    const char *dash = strrchr(pod, '-');
    const char *stem = dash ? arena_strndup(arena, pod, (size_t)(dash - pod)) : pod;
    return arena_printf(arena, "%s%s", pattern_of(&(Strings){.items = &stem, .count = 1}, arena), dash ? "-[^-]+" : "");
}

static void add_alternative(Buffer *pattern, Map *added, const char *alternative)
{
    if (!map_has(added, alternative))
        buffer_printf(pattern, "|%s", map_entry(added, alternative)->key);
}

void parameters_of_dcgm(const Sites *sites, const CatalogItem *item, Arena *arena, Pairs *parameters)
{
    const char *usual_pods = pairs_get(&item->parameters, "exporterPods");
    const char *usual_gauges = pairs_get(&item->parameters, "gauges");
    AUTO(buffer_done) Buffer pods = {0};
    AUTO(buffer_done) Buffer gauges = {0};
    AUTO(map_done) Map added = {0};
    bool needs_usual = false;
    ARRAY_FOREACH (site, sites) {
        ARRAY_FOREACH (pod, &site->exporter_pods)
            if (!posix_matches(usual_pods, *pod))
                add_alternative(&pods, &added, pattern_of_pod(*pod, arena));
        if (site->gauge)
            add_alternative(&gauges, &added, site->gauge);
        needs_usual |= !site->gauge && site->sightings[OFFER_GPU].present;
    }
    if (pods.length)
        *ARRAY_PUSH(parameters) = (Pair){"exporterPods", arena_printf(arena, "%s%s", usual_pods, pods.data)};
    if (gauges.length)
        *ARRAY_PUSH(parameters) =
            (Pair){"gauges", arena_printf(arena, "%s%s", needs_usual ? usual_gauges : "", gauges.data + !needs_usual)};
}

/* A project may have both the request and the limit of a key, which would be added up. So only one side is taken. */
void parameters_of_quota(const Sites *sites, const Offer *offer, const CatalogItem *item, Arena *arena,
                         Pairs *parameters)
{
    const char *usual = pairs_get(&item->parameters, "quotaResource");
    bool limits_first = text_after(usual, "limits.");
    AUTO(array_done) Strings keys = {0};
    for (int side = 0; offer->quota_keys && side < 2 && !keys.count; side++) {
        const char *suitable =
            arena_printf(arena, "%s[.](%s)", side == limits_first ? "requests" : "limits", offer->quota_keys);
        ARRAY_FOREACH (site, sites)
            ARRAY_FOREACH (key, &site->quota_keys)
                if (posix_matches(suitable, *key))
                    strings_add_once(&keys, *key);
    }
    ARRAY_SORT(&keys, strings_compare);
    if (keys.count > strings_contain(&keys, usual))
        *ARRAY_PUSH(parameters) = (Pair){"quotaResource", pattern_of(&keys, arena)};
}

/* Half an interval to spare, and where the lookback does not span a lost scrape, one interval more. */
static int64_t window_for(int64_t interval)
{
    return interval * (interval_outlasts_lookback(interval) ? 5 : 3) / 2;
}

static void widen(const char *name, int64_t interval, const CatalogItem *item, Arena *arena, Pairs *parameters)
{
    const char *usual = pairs_get(&item->parameters, name);
    int64_t length;
    if (usual && duration_parse(usual, &length, &(Error){0}) == 0 &&
        length < (interval_outlasts_lookback(interval) ? 2 * interval : interval + interval / 4))
        *ARRAY_PUSH(parameters) = (Pair){name, arena_strdup(arena, duration_format(window_for(interval)).text)};
}

void parameters_of_scrapes(int64_t slowest, int64_t windowed, const CatalogItem *item, Arena *arena, Tuning *tuning)
{
    widen("window", windowed, item, arena, &tuning->parameters);
    widen("gapWindow", slowest, item, arena, &tuning->parameters);
    tuning->bridge = interval_outlasts_lookback(slowest) ? window_for(slowest) : 0;
}
