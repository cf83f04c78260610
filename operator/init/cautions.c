#include "init/cautions.h"

#include "base/text.h"
#include "init/rivals.h"

enum { SILENCE = 15 * MINUTE, HOLE = 2 * HOUR };

#define CAUTION(...) (*ARRAY_PUSH(cautions) = arena_printf(arena, __VA_ARGS__))

/* The other sources' coverage answers without their devices, or is the same as that of these. */
static bool speaks_for_itself(OfferKind kind)
{
    return kind <= OFFER_KAI ? kind != OFFER_MIG : kind == OFFER_CPU_REQUEST;
}

static void add_doubles(const Outlook *outlook, Arena *arena, Strings *cautions)
{
    const Sighting *sighting = &outlook->site->sightings[outlook->kind];
    const char *item = OFFER_TABLE[outlook->kind].item;
    for (OfferKind other = 0; other < OFFER_GPU && !outlook->skips; other++)
        if (outlook->chosen[other] && sighting->doubled[other])
            CAUTION("%s and %s both had one device at %s, and perhaps earlier. It would be billed twice for that time: "
                    "give the price of %s a later `from`%s.",
                    OFFER_TABLE[other].item, item, timestamp_format(sighting->doubled[other]).text, item,
                    offer_is_of_dcgm(outlook->kind) ? ", or set its parameter skipHamiCards to `.+`" : "");
}

static void add_past(const Outlook *outlook, Arena *arena, Strings *cautions)
{
    const Sighting *sightings = outlook->site->sightings;
    const Sighting *sighting = &sightings[outlook->kind], *pods = &sightings[OFFER_CPU_REQUEST];
    const char *item = OFFER_TABLE[outlook->kind].item;
    TimeText first = timestamp_format(sighting->first);
    if (sighting->silent >= HOLE)
        CAUTION("The metrics of %s are missing for about %d hours since %s. Those will be NoData.", item,
                (int)((sighting->silent + HOUR / 2) / HOUR), first.text);
    if (outlook->kind <= OFFER_KAI && pods->present && sighting_first_hour(pods) < sighting_first_hour(sighting))
        CAUTION("The metrics of %s begin at %s, later than kube-state-metrics'. It bills nothing for the time before.",
                item, first.text);
    if (sighting_first_hour(sighting) == hour_of(outlook->now))
        CAUTION("The metrics of %s began only at %s, so it has no bill until after %s.", item, first.text,
                timestamp_format(hour_of(outlook->now) + HOUR).text);
}

static void add_priced(const Outlook *outlook, Arena *arena, Strings *cautions)
{
    const Sighting *sighting = &outlook->site->sightings[outlook->kind];
    const char *item = OFFER_TABLE[outlook->kind].item, *namespaces = sighting->gap_namespaces;
    if (sighting->gaps)
        CAUTION("%s misses some usage%s%s, so its hours will be Partial: %s. After the apply, "
                "`slark-operator doctor %s` tells more.",
                item, namespaces ? " in the namespaces " : "", text_or(namespaces, ""), sighting->gaps, item);
    add_doubles(outlook, arena, cautions);
    if (speaks_for_itself(outlook->kind))
        add_past(outlook, arena, cautions);
    if (!sighting->covered)
        CAUTION("Some metrics of %s are missing, so its hours will be Partial. `slark-operator doctor %s` names them.",
                item, item);
    else if (sighting->last < outlook->now - SILENCE)
        CAUTION("The metrics of %s were last seen at %s. Later hours will be NoData.", item,
                timestamp_format(sighting->last).text);
    if (sighting->older)
        CAUTION("Prometheus has data from before billFrom. To bill it, give a longer --history.");
}

static void add_unpriced(const Outlook *outlook, Arena *arena, Strings *cautions)
{
    const Site *site = outlook->site;
    OfferKind kind = outlook->kind;
    const Sighting *sighting = &site->sightings[kind];
    if (!sighting->present && sighting->last && speaks_for_itself(kind) && !site_supersedes(site, kind))
        CAUTION("%s is left out, because its metrics were last seen at %s. If that is a fault, mend it and run init "
                "again.",
                OFFER_TABLE[kind].item, timestamp_format(sighting->last).text);
    if (kind == OFFER_GPU && sighting->gap_namespaces && rivals_cover(site, outlook->chosen, "nvidia_com_gpu"))
        CAUTION("In the namespaces %s, pods hold NVIDIA cards on nodes that HAMi does not list, and those are not "
                "billed. Have dcgm-exporter name the pods of those nodes, and run init again.",
                sighting->gap_namespaces);
}

Strings cautions_of(const Outlook *outlook, Arena *arena)
{
    Strings cautions = {0};
    if (outlook->chosen[outlook->kind])
        add_priced(outlook, arena, &cautions);
    else
        add_unpriced(outlook, arena, &cautions);
    return cautions;
}
