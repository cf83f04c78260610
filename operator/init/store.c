#include "init/store.h"

#include <string.h>

#include "base/text.h"
#include "health/probes/finding.h"
#include "init/questions.h"

enum { LARGE_SERIES = 20000, CLUSTER_NAME_LENGTH = 63 };

const char *const SPARE_GAUGES[] = {"DCGM_FI_DEV_GPU_TEMP", "DCGM_FI_DEV_POWER_USAGE", "DCGM_FI_DEV_MEM_CLOCK",
                                    "DCGM_FI_DEV_FB_TOTAL"};

/* By convention, and the most usual first. */
static const char *const CLUSTER_LABELS[] = {"cluster",          "cluster_name",       "cluster_id",   "k8s_cluster",
                                             "k8s_cluster_name", "kubernetes_cluster", "__tenant_id__"};

static int gather_selectors(const Catalog *catalog, Arena *arena, Strings *selectors, Error *error)
{
    for (OfferKind kind = 0; kind < OFFERS; kind++) {
        AUTO(questions_done) Questions questions = {0};
        if (questions_of(catalog, &OFFER_TABLE[kind], &(Pairs){0}, arena, &questions, error) < 0)
            return -1;
        ARRAY_FOREACH (selector, &questions.selectors)
            strings_add_once(selectors, *selector);
        if (OFFER_TABLE[kind].holders)
            *ARRAY_PUSH(selectors) = OFFER_TABLE[kind].holders;
    }
    for (size_t i = 0; i < COUNT_OF(SPARE_GAUGES); i++)
        *ARRAY_PUSH(selectors) = SPARE_GAUGES[i];
    return 0;
}

static const char *clusters_query(const Strings *selectors, Arena *arena)
{
    AUTO(buffer_done) Buffer labels = {0};
    AUTO(buffer_done) Buffer query = {0};
    for (size_t i = 0; i < COUNT_OF(CLUSTER_LABELS); i++) {
        buffer_separate(&labels, ", ");
        buffer_add(&labels, CLUSTER_LABELS[i]);
    }
    ARRAY_FOREACH (selector, selectors) {
        buffer_separate(&query, " or ");
        buffer_printf(&query, "group by (%s) (%s)", labels.data, *selector);
    }
    return arena_strdup(arena, query.data);
}

static bool is_taken(const Sites *sites, const char *name)
{
    ARRAY_FOREACH (site, sites)
        if (text_equal(site->name, name))
            return true;
    return false;
}

/* A label's value may be anything, such as the ARN of a cluster. */
static const char *name_site(const char *value, const Sites *sites, Arena *arena)
{
    const char *slash = strrchr(value, '/');
    char *stem = arena_strndup(arena, slash && slash[1] ? slash + 1 : value, CLUSTER_NAME_LENGTH);
    for (char *at = stem; *(at += strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"));)
        *at = '-';
    const char *name = stem;
    for (int number = 2; is_taken(sites, name); number++)
        name = arena_printf(arena, "%s-%d", stem, number);
    return name;
}

/* One value beside none is one cluster, of which only some exporters have the label. */
static void add_sites(const Map *answer, const char *label, const char *own_name, Arena *arena, Sites *sites)
{
    AUTO(array_done) Strings values = {0};
    MAP_FOREACH (entry, answer)
        strings_add_once(&values, text_or(pairs_get(&((Track *)entry->value)->labels, label), ""));
    if (values.count - strings_contain(&values, "") < 2)
        return;
    ARRAY_SORT(&values, strings_compare);
    ARRAY_FOREACH (value, &values) {
        AUTO(buffer_done) Buffer selector = {0};
        buffer_printf(&selector, "%s=", label);
        json_print_string(*value, &selector);
        const char *name = name_site(text_or(*value, own_name), sites, arena);
        *ARRAY_PUSH(sites) = (Site){.name = name, .selector = arena_strdup(arena, selector.data)};
    }
}

int store_find_sites(Scanner *scanner, const Catalog *catalog, const char *own_name, Sites *sites, Error *error)
{
    AUTO(array_done) Strings selectors = {0};
    if (gather_selectors(catalog, scanner->arena, &selectors, error) < 0)
        return -1;
    PromRange now = prom_moment("", scanner->until);
    int64_t size = prom_count_series(&scanner->prom, selectors.items, selectors.count, now, error);
    if (size < 0)
        return -1;
    scanner->large = size > LARGE_SERIES;

    const char *query = clusters_query(&selectors, scanner->arena);
    bool silent = !map_count(scan_recent(scanner, query));
    if (scanner_take_failure(scanner, error) < 0)
        return -1;
    if (silent) {
        int64_t last = scan_last(scanner, query, scanner->until - scanner->oldest);
        scanner->until = last ? last + HOUR : scanner->until;
    }
    const Map *answer = scan_recent(scanner, query);
    /* Whoever gave a selector has said which series are one cluster's. */
    for (size_t i = 0; i < COUNT_OF(CLUSTER_LABELS) && !sites->count && text_empty(scanner->prom.selector); i++)
        add_sites(answer, CLUSTER_LABELS[i], own_name, scanner->arena, sites);
    if (!sites->count)
        *ARRAY_PUSH(sites) = (Site){.name = own_name, .selector = ""};
    return scanner_take_failure(scanner, error);
}

void store_describe_search(const Catalog *catalog, Buffer *out)
{
    AUTO(arena_done) Arena arena = {0};
    for (OfferKind kind = 0; kind < OFFERS; kind++) {
        const Offer *offer = &OFFER_TABLE[kind];
        AUTO(questions_done) Questions questions = {0};
        if (questions_of(catalog, offer, &(Pairs){0}, &arena, &questions, &(Error){0}) == 0)
            buffer_printf(out, "  %-28s%s\n", arena_printf(&arena, "%s %s", offer->item, offer->method),
                          text_or(offer->evidence, names_join(&questions.metrics, "", &arena)));
    }
}
