#include "init/rivals.h"

#include <string.h>

#include "base/text.h"
#include "health/probes/finding.h"

static bool held_together(const bool *left, const bool *right)
{
    for (size_t step = 0; left && right && step < RECENT_STEPS; step++)
        if (left[step] && right[step])
            return true;
    return false;
}

/* A card that went from one scheduler to another is in both, but is never held in both at once. */
static Objection compare_devices(const Site *site, OfferKind kind, const bool chosen[OFFERS], Arena *arena)
{
    AUTO(array_done) Strings doubled = {0};
    AUTO(array_done) Strings apart = {0};
    const char *rival = NULL;
    bool has_own = false, holds = false, can_skip = offer_is_of_dcgm(kind);
    MAP_FOREACH (device, &site->sightings[kind].devices) {
        bool shared = false, together = false;
        /* gpu and mig divide one exporter's series between them. */
        for (OfferKind other = 0; other < kind && other < OFFER_GPU; other++) {
            const Sighting *theirs = &site->sightings[other];
            if (!chosen[other] || !map_has(&theirs->devices, device->key))
                continue;
            shared = true;
            rival = OFFER_TABLE[other].item;
            together |= held_together(device->value, map_get(&theirs->devices, device->key));
            /* The series of its coverage are those that tell which cards to skip. */
            can_skip &= theirs->covered;
        }
        if (shared && device->value)
            *ARRAY_PUSH(together ? &doubled : &apart) = device->key;
        has_own |= !shared;
        holds |= device->value != NULL;
    }
    Objection objection = {.lost = apart.count ? names_join(&apart, "", arena) : NULL};
    if (doubled.count) {
        objection.reason =
            arena_printf(arena, "%s bills the same devices (%s)", rival, names_join(&doubled, "", arena));
        objection.skips = has_own && can_skip;
        objection.costly = has_own && !can_skip;
    } else if (rival && !has_own && !holds) {
        objection.reason = arena_printf(arena, "its devices are %s's", rival);
    }
    return objection;
}

/* Does a chosen offer of HAMi's have a model with this word in its name? */
static bool hami_has(const Site *site, const bool chosen[OFFERS], const char *word)
{
    for (OfferKind kind = 0; kind <= OFFER_HAMI_DRA; kind++)
        MAP_FOREACH (model, &site->sightings[kind].kinds)
            if (chosen[kind] && strcasestr(pairs_get(model->value, "modelName"), word))
                return true;
    return false;
}

static const char *first_chosen(const bool chosen[OFFERS], OfferKind last)
{
    for (OfferKind kind = 0; kind <= last; kind++)
        if (chosen[kind])
            return OFFER_TABLE[kind].item;
    return NULL;
}

Objection rivals_object(const Site *site, OfferKind kind, const bool chosen[OFFERS], Arena *arena)
{
    if (kind == OFFER_HAMI && site->sightings[OFFER_VGPU].stocked && !site_supersedes(site, OFFER_VGPU))
        return (Objection){.reason = "vgpu-memory bills the same, and also reads the metrics of HAMi before 2.9"};
    /* The two exporters may know a chip by different ids. */
    if (kind == OFFER_NPU && hami_has(site, chosen, "Ascend"))
        return (Objection){
            arena_printf(arena, "%s bills the chips that HAMi hands out", first_chosen(chosen, kind - 1)),
            .costly = true};
    if (kind == OFFER_KAI && first_chosen(chosen, OFFER_MIG))
        return (Objection){.reason =
                               arena_printf(arena, "%s bills the same cards, by pod", first_chosen(chosen, OFFER_MIG))};
    if (kind == OFFER_QUOTA && first_chosen(chosen, OFFER_EXTENDED))
        return (Objection){.reason = arena_printf(arena, "it charges for quota, and %s for what is held of it",
                                                  first_chosen(chosen, OFFER_EXTENDED))};
    return compare_devices(site, kind, chosen, arena);
}

bool rivals_cover(const Site *site, const bool chosen[OFFERS], const char *resource)
{
    /* KAI counts whichever resource ends in /gpu. */
    if (chosen[OFFER_KAI] && text_ends_with(resource, "_gpu"))
        return true;
    if (text_after(resource, "nvidia_com_"))
        return first_chosen(chosen, OFFER_MIG);
    if (text_after(resource, "volcano_sh_"))
        return chosen[OFFER_VOLCANO];
    if (text_after(resource, "huawei_com_"))
        return chosen[OFFER_NPU] || hami_has(site, chosen, "Ascend");
    if (text_after(resource, "amd_com_"))
        return hami_has(site, chosen, "AMD");
    if (text_after(resource, "aws_amazon_com_neuron"))
        return hami_has(site, chosen, "Neuron");
    /* HAMi shares out many more makers' devices, under names that cannot be matched with their resources'. */
    for (OfferKind kind = 0; kind <= OFFER_HAMI_DRA; kind++)
        MAP_FOREACH (model, &site->sightings[kind].kinds)
            if (chosen[kind] && !strstr(model->key, "NVIDIA") && !strstr(model->key, "Tesla") &&
                !strstr(model->key, "Ascend"))
                return true;
    return false;
}
