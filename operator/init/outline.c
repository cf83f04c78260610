#include "init/outline.h"

#include <string.h>

#include "base/text.h"
#include "health/probes/finding.h"
#include "init/cautions.h"
#include "init/parameters.h"
#include "init/queues.h"
#include "init/rivals.h"
#include "prom/posix.h"

/* Resources that count whole accelerators, and not their memory or cores. */
#define ACCELERATOR_WORDS "v?gpu|npu|tpu|mlu|dcu|dcunum|gcu|xpu|i915|gaudi|neuron(core|device)?"
#define ACCELERATORS "(.*[_/])?(" ACCELERATOR_WORDS "|Ascend[0-9A-Z]*([_-][0-9]+)?|mig[_-].*)([_.]shared)?"

/* A value that is valid, and matches nothing. */
#define FILL_IN "fill-this-in"

enum { CLUSTER_LIMIT = 64 }; /* of crds/costmodels.yaml */
/* A query may have a parameter several times, and VictoriaMetrics takes 16 KiB. */
enum { PARAMETER_LENGTH = 4096 };

typedef struct {
    const Site *site;
    bool chosen[OFFERS];
    const char *lost[OFFERS]; /* as in an Objection */
} Choice;

typedef struct {
    const Sites *sites;
    const Catalog *catalog;
    int64_t now;
    ARRAY(Choice) choices;
    Strings resources;     /* that `extended` bills */
    bool spares_resources; /* some of its usual ones are another item's */
    const char *quota_key; /* that `namespace-quota` bills */
    bool skips[OFFERS];    /* as in an Objection. It holds on every cluster, since they share the item */
    Hierarchy queues;
    Outline *outline;
} Outliner;

static void outliner_done(Outliner *outliner)
{
    array_done(&outliner->choices);
    array_done(&outliner->resources);
    hierarchy_done(&outliner->queues);
}

/* The site may be NULL. */
PRINTF(4, 5) static void note(Outliner *outliner, Strings *notes, const Site *site, const char *format, ...)
{
    AUTO(buffer_done) Buffer text = {0};
    if (site && outliner->sites->count > 1)
        buffer_printf(&text, "Cluster %s: ", site->name);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (!strings_contain(notes, text.data))
        *ARRAY_PUSH(notes) = arena_strdup(&outliner->outline->arena, text.data);
}

#define WARN(outliner, ...) note(outliner, &(outliner)->outline->warnings, __VA_ARGS__)

static bool is_available(const Site *site, OfferKind kind)
{
    /* Without kube-state-metrics' phases, cAdvisor alone gives the better bill. */
    bool yields = (kind == OFFER_CPU_REQUEST || kind == OFFER_MEMORY_REQUEST) && !site->sightings[kind].covered &&
                  site->sightings[kind == OFFER_CPU_REQUEST ? OFFER_CPU_USAGE : OFFER_MEMORY_USAGE].stocked;
    return site->sightings[kind].stocked && !site_supersedes(site, kind) && !yields;
}

static void choose(Outliner *outliner, Choice *choice, OfferKind kind)
{
    Outline *outline = outliner->outline;
    const Site *site = choice->site;
    if (!is_available(site, kind))
        return;
    Objection objection = rivals_object(site, kind, choice->chosen, &outline->arena);
    choice->chosen[kind] = !objection.reason || objection.skips;
    choice->lost[kind] = objection.lost;
    outliner->skips[kind] |= objection.skips;
    if (objection.skips)
        note(outliner, &outline->omissions, site, "%s skips the cards that HAMi or Volcano lists, because %s.",
             OFFER_TABLE[kind].item, objection.reason);
    else if (objection.costly)
        WARN(outliner, site,
             "%s is left out, because %s. Devices that only %s sees are not billed. To bill them, price it too, with "
             "an override of 0 for the models or nodes that the other has.",
             OFFER_TABLE[kind].item, objection.reason, OFFER_TABLE[kind].item);
    else if (objection.reason)
        note(outliner, &outline->omissions, site, "%s: %s.", OFFER_TABLE[kind].item, objection.reason);
}

static const char *resource_of(const MapEntry *kind)
{
    return pairs_get(kind->value, "resource");
}

static const char *usual_resources(const Outliner *outliner)
{
    return pairs_get(&catalog_item(outliner->catalog, "extended")->parameters, "resources");
}

static bool is_left_over(const Outliner *outliner, const Choice *choice, const char *resource)
{
    return (posix_matches(usual_resources(outliner), resource) || posix_matches(ACCELERATORS, resource)) &&
           !rivals_cover(choice->site, choice->chosen, resource);
}

/* The item has one list for all clusters, so it leaves alone what another item bills on any that it is priced on. */
static bool would_double(const Outliner *outliner, const char *resource)
{
    ARRAY_FOREACH (choice, &outliner->choices)
        MAP_FOREACH (kind, &choice->site->sightings[OFFER_EXTENDED].kinds)
            if (rivals_cover(choice->site, choice->chosen, resource) &&
                is_left_over(outliner, choice, resource_of(kind)))
                return true;
    return false;
}

static void choose_extended(Outliner *outliner, Choice *choice)
{
    AUTO(array_done) Strings unknown = {0};
    MAP_FOREACH (kind, &choice->site->sightings[OFFER_EXTENDED].kinds) {
        const char *resource = resource_of(kind);
        bool doubles = would_double(outliner, resource);
        outliner->spares_resources |= doubles && posix_matches(usual_resources(outliner), resource);
        if (!is_left_over(outliner, choice, resource)) {
            if (!rivals_cover(choice->site, choice->chosen, resource))
                *ARRAY_PUSH(&unknown) = resource;
            continue;
        }
        if (!doubles && text_after(resource, "nvidia_com_"))
            note(outliner, &outliner->outline->omissions, choice->site,
                 "gpu: dcgm-exporter shows no cards, so extended bills what pods request of them. If you price gpu or "
                 "mig later, give those resources the price 0 from the same hour.");
        if (doubles)
            WARN(outliner, choice->site,
                 "Requests of %s are not billed: no exporter of those devices is scraped here, and extended would bill "
                 "them a second time on another cluster.",
                 resource);
        else
            strings_add_once(&outliner->resources, resource);
        choice->chosen[OFFER_EXTENDED] |= !doubles;
    }
    if (unknown.count)
        note(outliner, &outliner->outline->omissions, choice->site,
             "%s: not known to count whole accelerators. The catalog's extended bills any resource in its parameter "
             "resources.",
             names_join(&unknown, "", &outliner->outline->arena));
}

static void choose_quota(Outliner *outliner, Choice *choice)
{
    AUTO(array_done) Strings keys = {0};
    MAP_FOREACH (kind, &choice->site->sightings[OFFER_QUOTA].kinds)
        if (posix_matches("requests[.]" ACCELERATORS, resource_of(kind)) && !strpbrk(resource_of(kind), "\"\\\n"))
            *ARRAY_PUSH(&keys) = resource_of(kind);
    if (keys.count)
        choose(outliner, choice, OFFER_QUOTA);
    if (!choice->chosen[OFFER_QUOTA])
        return;
    const char *all = names_join(&keys, "", &outliner->outline->arena);
    const char *usual = pairs_get(&catalog_item(outliner->catalog, "namespace-quota")->parameters, "resource");
    outliner->quota_key =
        text_or(outliner->quota_key, keys.count && !strings_contain(&keys, usual) ? keys.items[0] : usual);
    if (!text_equal(all, outliner->quota_key))
        WARN(outliner, choice->site,
             "namespace-quota bills only %s, and quotas have %s. Copy the item for each other key.",
             outliner->quota_key, all);
}

static void warn_of_source(Outliner *outliner, const Choice *choice, OfferKind kind)
{
    const Outlook outlook = {choice->site, choice->chosen, kind, outliner->skips[kind], outliner->now};
    AUTO(array_done) Strings cautions = cautions_of(&outlook, &outliner->outline->arena);
    ARRAY_FOREACH (caution, &cautions)
        WARN(outliner, choice->site, "%s", *caution);
    if (!choice->chosen[kind])
        return;
    if (outliner->skips[kind] && choice->lost[kind])
        WARN(outliner, choice->site,
             "%s skips the cards that HAMi or Volcano lists, but some of them also had pods that it did not place: %s. "
             "Such pods are not billed. Narrow the parameter skipHamiCards, or give each card to one scheduler.",
             OFFER_TABLE[kind].item, choice->lost[kind]);
    if (kind == OFFER_VOLCANO)
        WARN(outliner, NULL,
             "Set memoryFactor of volcano-memory to the device plugin's gpuMemoryFactor, which no metric shows.");
}

static bool fits_model(const OutlineModel *model, const Choice *choice)
{
    size_t count = 0;
    for (OfferKind kind = 0; kind < OFFERS; kind++)
        count += choice->chosen[kind];
    ARRAY_FOREACH (price, &model->prices)
        if (!choice->chosen[price->offer] || price->from != sighting_first_hour(&choice->site->sightings[price->offer]))
            return false;
    return count == model->prices.count && model->sites.count < CLUSTER_LIMIT;
}

static OutlineModel *model_for(Outline *outline, const Choice *choice)
{
    ARRAY_FOREACH (model, &outline->models)
        if (fits_model(model, choice))
            return model;
    OutlineModel model = {.bill_from = INT64_MAX};
    for (OfferKind kind = 0; kind < OFFERS; kind++) {
        if (!choice->chosen[kind])
            continue;
        int64_t from = sighting_first_hour(&choice->site->sightings[kind]);
        *ARRAY_PUSH(&model.prices) = (OutlinePrice){kind, .from = from};
        model.bill_from = from < model.bill_from ? from : model.bill_from;
    }
    if (!model.prices.count)
        return NULL;
    *ARRAY_PUSH(&outline->models) = model;
    return &outline->models.items[outline->models.count - 1];
}

static void add_to_model(Outliner *outliner, const Choice *choice)
{
    OutlineModel *model = model_for(outliner->outline, choice);
    if (!model) {
        if (outliner->sites->count > 1)
            WARN(outliner, choice->site, "There is nothing to bill, so no CostModel has it.");
        return;
    }
    *ARRAY_PUSH(&model->sites) = choice->site;
    ARRAY_FOREACH (price, &model->prices)
        MAP_FOREACH (kind, &choice->site->sightings[price->offer].kinds)
            if (price->offer != OFFER_QUOTA &&
                (price->offer != OFFER_EXTENDED || strings_contain(&outliner->resources, resource_of(kind))))
                map_entry(&price->kinds, kind->key)->value = kind->value;
}

static const char *pattern_of_resources(Outliner *outliner)
{
    AUTO(array_done) Strings named = {0};
    ARRAY_FOREACH (resource, &outliner->resources)
        if (outliner->spares_resources || !posix_matches(usual_resources(outliner), *resource))
            *ARRAY_PUSH(&named) = *resource;
    ARRAY_SORT(&named, strings_compare);
    Arena *arena = &outliner->outline->arena;
    const char *pattern = pattern_of(&named, arena);
    return outliner->spares_resources
               ? pattern
               : arena_printf(arena, "%s%s%s", usual_resources(outliner), *pattern ? "|" : "", pattern);
}

static const char *pattern_of_queues(Outliner *outliner)
{
    Hierarchy *queues = &outliner->queues;
    Arena *arena = &outliner->outline->arena;
    AUTO(array_done) Strings leaves = {0};
    ARRAY_FOREACH (leaf, &queues->leaves)
        if (!strings_contain(&queues->parents, *leaf))
            *ARRAY_PUSH(&leaves) = *leaf;
    ARRAY_SORT(&leaves, strings_compare);
    if (queues->guessed)
        WARN(outliner, NULL,
             "Check the parameter queues of kai against `kubectl get queues`: it must match every leaf queue and no "
             "parent. No metric tells them apart, so this is a guess from their figures, by which %s%s.",
             queues->sums.count ? "" : "none is the sum of others", names_join(&queues->sums, "", arena));
    WARN(outliner, NULL,
         "kai bills only the queues in its parameter queues. Add new ones, or give a pattern such as team-.*");
    return leaves.count ? pattern_of(&leaves, arena) : FILL_IN;
}

/* Items of one file share records, so they need the same bridge. */
static bool share_a_file(OfferKind left, OfferKind right)
{
    return left == right || (left >= OFFER_CPU_REQUEST && left <= OFFER_MEMORY_USAGE && right >= OFFER_CPU_REQUEST &&
                             right <= OFFER_MEMORY_USAGE);
}

static void add_item(Outliner *outliner, OfferKind kind)
{
    Outline *outline = outliner->outline;
    const CatalogItem *item = catalog_item(outliner->catalog, OFFER_TABLE[kind].item);
    bool wanted = false;
    int64_t slowest = 0, windowed = 0;
    ARRAY_FOREACH (choice, &outliner->choices) {
        wanted |= choice->chosen[kind];
        for (OfferKind other = 0; other < OFFERS; other++) {
            const Sighting *sighting = &choice->site->sightings[other];
            if (!choice->chosen[other] || !share_a_file(kind, other))
                continue;
            slowest = sighting->slowest > slowest ? sighting->slowest : slowest;
            windowed = sighting->windowed > windowed ? sighting->windowed : windowed;
        }
    }
    ARRAY_FOREACH (added, &outline->items)
        wanted &= added->item != item;
    if (!wanted)
        return;

    Tuning tuning = {0};
    parameters_of_scrapes(slowest, windowed, item, &outline->arena, &tuning);
    parameters_of_quota(outliner->sites, &OFFER_TABLE[kind], item, &outline->arena, &tuning.parameters);
    if (offer_is_of_dcgm(kind))
        parameters_of_dcgm(outliner->sites, item, &outline->arena, &tuning.parameters);
    if (outliner->skips[kind])
        *ARRAY_PUSH(&tuning.parameters) = (Pair){"skipHamiCards", ".+"};
    if (kind == OFFER_KAI)
        *ARRAY_PUSH(&tuning.parameters) = (Pair){"queues", pattern_of_queues(outliner)};
    if (kind == OFFER_EXTENDED)
        *ARRAY_PUSH(&tuning.parameters) = (Pair){"resources", pattern_of_resources(outliner)};
    if (kind == OFFER_QUOTA)
        *ARRAY_PUSH(&tuning.parameters) = (Pair){"resource", outliner->quota_key};
    ARRAY_FOREACH (parameter, &tuning.parameters) {
        if (strlen(parameter->value) <= PARAMETER_LENGTH)
            continue;
        WARN(outliner, NULL, "Fill in the parameter %s of %s with a pattern. The names seen are too many to list.",
             parameter->name, item->name);
        parameter->value = FILL_IN;
    }
    *ARRAY_PUSH(&outline->items) = (OutlineItem){item, tuning};
}

/* With no slark to read the records and no CRD to hold them, every item would be not Ready for nothing. */
static void do_without_rules(Outliner *outliner)
{
    ARRAY_FOREACH (item, &outliner->outline->items)
        item->tuning.rules_optional = true;
    note(outliner, &outliner->outline->omissions, NULL,
         "Recording rules: the cluster has neither the PrometheusRule CRD nor slark's usual namespace, so the items "
         "have rules.optional. The bill is the same, and the queries are heavier. slark would need the rules.");
}

Outline outline_make(const Sites *sites, const Catalog *catalog, const ClusterObjects *objects, int64_t now)
{
    Outline outline = {0};
    AUTO(outliner_done) Outliner outliner = {sites, catalog, now, .outline = &outline};
    ARRAY_FOREACH (site, sites)
        ARRAY_PUSH(&outliner.choices)->site = site;
    for (OfferKind kind = 0; kind < OFFERS; kind++) {
        ARRAY_FOREACH (choice, &outliner.choices) {
            if (kind == OFFER_EXTENDED)
                choose_extended(&outliner, choice);
            else if (kind == OFFER_QUOTA)
                choose_quota(&outliner, choice);
            else
                choose(&outliner, choice, kind);
            if (kind == OFFER_KAI && choice->chosen[kind])
                hierarchy_add(&outliner.queues, choice->site, sites->count == 1 ? &objects->queues : &(Pairs){0},
                              &outline.arena);
        }
        ARRAY_FOREACH (choice, &outliner.choices)
            warn_of_source(&outliner, choice, kind);
    }
    ARRAY_FOREACH (choice, &outliner.choices) {
        add_to_model(&outliner, choice);
        ARRAY_FOREACH (doubt, &choice->site->doubts)
            WARN(&outliner, choice->site, "%s", *doubt);
    }
    for (OfferKind kind = 0; kind < OFFERS; kind++)
        add_item(&outliner, kind);
    if (objects->ruleless)
        do_without_rules(&outliner);
    return outline;
}

void outline_done(Outline *outline)
{
    ARRAY_FOREACH (model, &outline->models) {
        ARRAY_FOREACH (price, &model->prices)
            map_done(&price->kinds);
        array_done(&model->prices);
        array_done(&model->sites);
    }
    ARRAY_FOREACH (item, &outline->items)
        array_done(&item->tuning.parameters);
    array_done(&outline->models);
    array_done(&outline->items);
    array_done(&outline->warnings);
    array_done(&outline->omissions);
    arena_done(&outline->arena);
}
