#include "init/site.h"

enum { VALUES_KEPT = 32 };

void labels_add(Map *labels, const char *key, const char *value)
{
    Map *values = map_value(labels, key, sizeof *values);
    if (map_count(values) < VALUES_KEPT)
        map_entry(values, value);
}

void labels_done(Map *labels)
{
    MAP_FOREACH (label, labels)
        map_done(label->value);
    map_done_values(labels);
}

void sites_done(Sites *sites)
{
    ARRAY_FOREACH (site, sites) {
        for (OfferKind kind = 0; kind < OFFERS; kind++) {
            map_done(&site->sightings[kind].kinds);
            map_done(&site->sightings[kind].devices);
        }
        for (Bearer bearer = 0; bearer < BEARERS; bearer++)
            labels_done(&site->labels[bearer]);
        array_done(&site->exporter_pods);
        array_done(&site->quota_keys);
        array_done(&site->queues);
        array_done(&site->doubts);
    }
    array_done(sites);
}

bool site_supersedes(const Site *site, OfferKind kind)
{
    const Sighting *own = &site->sightings[kind], *hami = &site->sightings[OFFER_HAMI];
    /* vgpu-memory reads what hami does, and the names that HAMi had before 2.9. */
    if (kind == OFFER_VGPU)
        return hami->last && hami->present == own->present && hami->first <= own->first && hami->points >= own->points;
    if (kind == OFFER_CPU_USAGE)
        return site->sightings[OFFER_CPU_REQUEST].stocked && site->sightings[OFFER_CPU_REQUEST].covered;
    if (kind == OFFER_MEMORY_USAGE)
        return site->sightings[OFFER_MEMORY_REQUEST].stocked && site->sightings[OFFER_MEMORY_REQUEST].covered;
    return false;
}

/* The hour in which the data begins would be Partial, so it is billed only if the next one has no whole data either. */
int64_t sighting_first_hour(const Sighting *sighting)
{
    int64_t began = sighting->first - MINUTE, whole = hour_from(began);
    return sighting->last + RECENT_STEP > whole + HOUR ? whole : hour_of(began);
}
