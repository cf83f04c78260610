#include "init/survey.h"

#include <string.h>

#include "base/text.h"
#include "health/doctor/windows.h"
#include "init/parameters.h"
#include "init/questions.h"
#include "init/store.h"

enum { PAST_POINTS = 200, LABELLED_OBJECTS = 5000 };
enum { VALUE_LENGTH = 256 }; /* that an override can match */

typedef struct {
    Scanner *scanner;
    Probe *probe;
    const Catalog *catalog;
    Site *site;
    Pairs parameters;
    const char *held[OFFERS]; /* queries of the devices that pods hold, whose ids are in the label `device` */
} Survey;

static void survey_done(Survey *survey)
{
    array_done(&survey->parameters);
}

static void doubt(Survey *survey, const char *what, const char *cause)
{
    *ARRAY_PUSH(&survey->site->doubts) = arena_printf(survey->scanner->arena, "%s could not be read: %s", what, cause);
}

/* The failure of a question that the file can do without. Returns whether there was one. */
static bool forgive(Survey *survey, const char *what)
{
    Error error;
    bool failed = scanner_take_failure(survey->scanner, &error) < 0;
    if (failed)
        doubt(survey, what, error.message);
    return failed;
}

static void gather_values(Survey *survey, const char *query, const char *label, Strings *values)
{
    Scanner *scanner = survey->scanner;
    MAP_FOREACH (entry, scan_recent(scanner, arena_printf(scanner->arena, "group by (%s) (%s)", label, query))) {
        const char *value = pairs_get(&((Track *)entry->value)->labels, label);
        if (value)
            *ARRAY_PUSH(values) = value;
    }
}

/* This comes first, because idle cards would count as held by an exporter of another name. */
static int survey_dcgm(Survey *survey, Error *error)
{
    Scanner *scanner = survey->scanner;
    Site *site = survey->site;
    AUTO(questions_done) Questions usual = {0};
    if (questions_of(survey->catalog, &OFFER_TABLE[OFFER_GPU], &(Pairs){0}, scanner->arena, &usual, error) < 0)
        return -1;
    bool found = map_count(scan_recent(scanner, usual.recipe.coverage));
    for (size_t i = 0; !found && i < COUNT_OF(SPARE_GAUGES); i++) {
        found = map_count(scan_recent(scanner, arena_printf(scanner->arena, "count(%s)", SPARE_GAUGES[i])));
        site->gauge = found ? SPARE_GAUGES[i] : NULL;
    }
    if (!found)
        return scanner_take_failure(scanner, error);

    const char *gauges = text_or(site->gauge, usual.series);
    gather_values(survey,
                  arena_printf(scanner->arena,
                               "up and on (job, instance) (%s) or (%s) unless on (exported_pod) vector(1)", gauges,
                               gauges),
                  "pod", &site->exporter_pods);
    parameters_of_dcgm(&(Sites){.items = site, .count = 1}, catalog_item(survey->catalog, "gpu"), scanner->arena,
                       &survey->parameters);
    return scanner_take_failure(scanner, error);
}

static int find_extent(Survey *survey, const Offer *offer, const Questions *questions, Sighting *sighting, Error *error)
{
    Scanner *scanner = survey->scanner;
    const char *query = questions->recipe.coverage;
    sighting->covered = map_count(scan_recent(scanner, query));
    if (!sighting->covered && (offer->holders || !offer->device))
        query = arena_printf(scanner->arena, "count(%s)", text_or(offer->holders, questions->stock));
    Track recent = scan_extent(scan_recent(scanner, query));
    if (scanner_take_failure(scanner, error) < 0)
        return -1;
    sighting->present = recent.points;
    sighting->points = recent.points;
    sighting->last = recent.points ? recent.last : scan_last(scanner, questions->recipe.coverage, SCAN_SPAN);
    sighting->first = recent.points ? scan_first(scanner, query, recent.first) : sighting->last;
    sighting->older = recent.points && sighting->first <= scanner->oldest + 2 * MINUTE;
    int64_t silent = recent.points ? scan_silence(scanner, query, sighting->first, recent.first) +
                                         (recent.last - recent.first - ((int64_t)recent.points - 1) * RECENT_STEP)
                                   : 0;
    sighting->silent = forgive(survey, "Earlier data") ? 0 : silent;
    return 0;
}

typedef ARRAY(const Track *) Tracks;

/* What the query gave at a few moments since `first`. */
static Tracks glimpse_past(Scanner *scanner, const char *query, int64_t first)
{
    Tracks tracks = {0};
    int64_t step = ((scanner->until - first) / PAST_POINTS / HOUR + 1) * HOUR;
    step = scanner->large && step < DAY ? DAY : step;
    for (int64_t to = scanner->until; to > first; to -= SCAN_SPAN)
        MAP_FOREACH (entry, scan_between(scanner, query, to - SCAN_SPAN > first ? to - SCAN_SPAN : first, to, step))
            *ARRAY_PUSH(&tracks) = entry->value;
    return tracks;
}

static void add_kind(const Offer *offer, const Track *track, Arena *arena, Sighting *sighting)
{
    Pairs *kind = arena_alloc(arena, 1, sizeof *kind);
    kind->items = arena_alloc(arena, COUNT_OF(offer->labels), sizeof(Pair));
    for (size_t i = 0; i < COUNT_OF(offer->labels) && offer->labels[i]; i++) {
        const char *value = pairs_get(&track->labels, arena_printf(arena, "label_%s", offer->labels[i]));
        if (text_empty(value) || strlen(value) > VALUE_LENGTH)
            return;
        kind->items[kind->count++] = (Pair){offer->labels[i], value};
    }
    if (kind->count)
        map_entry(&sighting->kinds, json_print_pairs(kind, arena))->value = kind;
}

/* A MIG instance, GPU-a[1-0], counts as its card. */
static void add_device(const Track *track, const char *label, bool held, Arena *arena, Sighting *sighting)
{
    const char *id = label ? pairs_get(&track->labels, label) : NULL;
    if (text_empty(id))
        return;
    MapEntry *device = map_entry(&sighting->devices, arena_strndup(arena, id, strcspn(id, "[")));
    if (held && !device->value)
        device->value = arena_alloc(arena, RECENT_STEPS, sizeof(bool));
    for (size_t step = 0; held && step < RECENT_STEPS; step++)
        ((bool *)device->value)[step] |= track->values[step] != 0;
}

static int find_stock(Survey *survey, const Offer *offer, const Questions *questions, Sighting *sighting, Error *error)
{
    Scanner *scanner = survey->scanner;
    const char *const queries[] = {questions->stock, questions->held}, *const labels[] = {offer->device,
                                                                                          questions->device};
    for (size_t i = 0; i < COUNT_OF(queries) && queries[i]; i++) {
        MAP_FOREACH (entry, scan_recent(scanner, queries[i])) {
            sighting->stocked = true;
            add_kind(offer, entry->value, scanner->arena, sighting);
            add_device(entry->value, labels[i], queries[i] == questions->held, scanner->arena, sighting);
        }
    }
    if (scanner_take_failure(scanner, error) < 0)
        return -1;

    if (!*offer->labels)
        return 0;
    AUTO(array_done) Tracks earlier = glimpse_past(scanner, questions->kinds, sighting->first);
    sighting->stocked |= earlier.count > 0;
    ARRAY_FOREACH (track, &earlier)
        add_kind(offer, *track, scanner->arena, sighting);
    forgive(survey, "Earlier data");
    return 0;
}

static void raise_to(int64_t *most, int64_t value)
{
    *most = value > *most ? value : *most;
}

/* The recent period tells which offer gives way, but the bill reaches further back. */
static void find_doubles(Survey *survey, OfferKind kind, const Questions *questions)
{
    Scanner *scanner = survey->scanner;
    Sighting *sighting = &survey->site->sightings[kind];
    survey->held[kind] = arena_printf(scanner->arena, "label_replace(%s, \"device\", \"$1\", \"%s\", \"([^[]+).*\")",
                                      questions->held, questions->device);
    for (OfferKind other = 0; other < kind && other < OFFER_GPU; other++) {
        /* These two are never priced together. */
        if (!survey->held[other] || kind == OFFER_VGPU)
            continue;
        const char *query =
            arena_printf(scanner->arena, "count(%s and on (device) %s)", survey->held[kind], survey->held[other]);
        AUTO(array_done) Tracks both = glimpse_past(scanner, query, sighting->first);
        ARRAY_FOREACH (track, &both)
            raise_to(&sighting->doubled[other], (*track)->last);
    }
    forgive(survey, "Which devices two sources had");
}

/* Without dcgm-exporter, the gaps of gpu are the pods whose cards HAMi does not hand out. */
static void find_gaps(Survey *survey, OfferKind kind, const Questions *questions)
{
    Scanner *scanner = survey->scanner;
    Sighting *sightings = survey->site->sightings, *sighting = &sightings[kind];
    int64_t moment = sighting->present ? sighting->last : 0;
    for (OfferKind other = 0; kind == OFFER_GPU && !sighting->present && other < kind; other++)
        raise_to(&moment, sightings[other].present ? sightings[other].last : 0);
    if (!moment || !OFFER_TABLE[kind].device || text_empty(questions->recipe.gaps))
        return;
    AUTO(array_done) Strings gaps = {0};
    AUTO(array_done) Strings namespaces = {0};
    const char *query = arena_printf(scanner->arena, "group by (gap, namespace) (%s\n)", questions->recipe.gaps);
    MAP_FOREACH (entry, scan_range(scanner, prom_moment(query, moment))) {
        const Pairs *labels = &((Track *)entry->value)->labels;
        *ARRAY_PUSH(&gaps) = text_or(pairs_get(labels, "gap"), "");
        if (pairs_get(labels, "namespace"))
            *ARRAY_PUSH(&namespaces) = pairs_get(labels, "namespace");
    }
    sighting->gaps = gaps.count ? names_join(&gaps, "\"", scanner->arena) : NULL;
    sighting->gap_namespaces = namespaces.count ? names_join(&namespaces, "", scanner->arena) : NULL;
    forgive(survey, arena_printf(scanner->arena, "The gaps of %s", OFFER_TABLE[kind].item));
}

static void find_intervals(Survey *survey, const Questions *questions, Sighting *sighting)
{
    int64_t survey_window = 0;
    duration_parse(SURVEY_WINDOW, &survey_window, &(Error){0});
    survey->probe->now = sighting->last;
    AUTO(array_done) Windows windows = {0};
    const char *failure =
        windows_gather(&(Reading){.probe = survey->probe, .expanded = questions->recipe}, &(Pairs){0}, &windows);
    if (failure)
        doubt(survey, "The scrape interval", failure);
    ARRAY_FOREACH (window, &windows) {
        raise_to(&sighting->slowest, window->interval);
        raise_to(&sighting->interval, window->usage ? window->interval : 0);
        raise_to(&sighting->windowed, window->range == survey_window ? window->interval : 0);
    }
}

static int survey_offer(Survey *survey, OfferKind kind, Error *error)
{
    const Offer *offer = &OFFER_TABLE[kind];
    Scanner *scanner = survey->scanner;
    Site *site = survey->site;
    Sighting *sighting = &site->sightings[kind];
    if (kind != OFFER_VGPU && site_supersedes(site, kind))
        return 0;
    AUTO(questions_done) Questions questions = {0};
    if (questions_of(survey->catalog, offer, &survey->parameters, scanner->arena, &questions, error) < 0 ||
        find_extent(survey, offer, &questions, sighting, error) < 0)
        return -1;
    if (site_supersedes(site, kind))
        return 0;
    find_gaps(survey, kind, &questions);
    if (!sighting->present)
        return 0;
    if (find_stock(survey, offer, &questions, sighting, error) < 0)
        return -1;
    if (sighting->stocked)
        find_intervals(survey, &questions, sighting);
    if (sighting->stocked && questions.held && kind <= OFFER_MIG)
        find_doubles(survey, kind, &questions);
    if (kind == OFFER_KAI)
        MAP_FOREACH (entry, scan_recent(scanner, questions.recipe.usage.query))
            *ARRAY_PUSH(&site->queues) = *(Track *)entry->value;
    return scanner_take_failure(scanner, error);
}

static void find_labels(Survey *survey, Bearer bearer)
{
    static const char *const metrics[BEARERS] = {"kube_namespace_labels", "kube_pod_labels", "kube_node_labels"};
    Scanner *scanner = survey->scanner;
    int64_t last = scan_extent(scan_recent(scanner, arena_printf(scanner->arena, "count(%s)", metrics[bearer]))).last;
    const char *query = arena_printf(scanner->arena, "topk(%d, %s)", LABELLED_OBJECTS, metrics[bearer]);
    if (last) {
        MAP_FOREACH (entry, scan_range(scanner, prom_moment(query, last)))
            ARRAY_FOREACH (label, &((Track *)entry->value)->labels)
                if (text_after(label->name, "label_"))
                    labels_add(&survey->site->labels[bearer], text_after(label->name, "label_"), label->value);
    }
    forgive(survey, metrics[bearer]);
}

int survey_site(Scanner *scanner, Probe *probe, const Catalog *catalog, Site *site, Error *error)
{
    AUTO(survey_done) Survey survey = {scanner, probe, catalog, .site = site};
    if (survey_dcgm(&survey, error) < 0)
        return error_wrap(error, "looking for dcgm-exporter");
    for (OfferKind kind = 0; kind < OFFERS; kind++)
        if (survey_offer(&survey, kind, error) < 0)
            return error_wrap(error, "looking for the metrics of %s", OFFER_TABLE[kind].item);
    gather_values(&survey, "cpaas_project_resourcequota{type=\"project-hard\"}", "resource", &site->quota_keys);
    forgive(&survey, "The projects' quotas");
    for (Bearer bearer = 0; bearer < BEARERS; bearer++)
        find_labels(&survey, bearer);
    return 0;
}
