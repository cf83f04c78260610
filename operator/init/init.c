#include "init/init.h"

#include "base/clock.h"
#include "base/text.h"
#include "init/comment.h"
#include "init/file.h"
#include "init/store.h"
#include "init/survey.h"

/* The scanner has the rest of what the site's own is to have. */
static int survey_alone(const Settings *settings, const Scanner *like, const Catalog *catalog, Site *site, Error *error)
{
    Settings narrowed = *settings;
    narrowed.prometheus.selector = text_or(site->selector, settings->prometheus.selector);
    AUTO(probes_done) Probes probes = {&narrowed, .timeout = settings->prometheus.timeout};
    Probe *probe = probes_get(&probes, &(Endpoint){0});
    if (probe->down)
        return error_set(error, ERROR_UNAVAILABLE, "%s", probe->down);
    AUTO(scanner_done) Scanner scanner = {probe->prom, like->arena, like->until, like->oldest, .large = like->large};
    return survey_site(&scanner, probe, catalog, site, error);
}

static int survey_store(const Settings *settings, Scanner *scanner, const Catalog *catalog, Sites *sites, Error *error)
{
    AUTO(source_done) Source source = {0};
    if (source_open(&source, settings, NULL, &(Endpoint){0}, error) < 0)
        return -1;
    scanner->prom = source.prom;
    int result = store_find_sites(scanner, catalog, settings->cluster_name, sites, error);
    ARRAY_FOREACH (site, sites)
        result = result < 0 ? result : survey_alone(settings, scanner, catalog, site, error);
    return result < 0 ? error_wrap(error, "Prometheus at %s", source.name) : 0;
}

static void print_warnings(const Outline *outline, FILE *messages)
{
    AUTO(buffer_done) Buffer text = {0};
    ARRAY_FOREACH (warning, &outline->warnings)
        comment_write(&text, "warning:", "        ", *warning);
    (void)fputs(buffer_text(&text), messages);
}

static int fail_for_nothing(const Settings *settings, const Catalog *catalog, FILE *messages, Error *error)
{
    AUTO(buffer_done) Buffer search = {0};
    store_describe_search(catalog, &search);
    (void)fprintf(messages, "Looked for these items' metrics:\n%s", search.data);
    const char *selector = settings->prometheus.selector;
    return error_set(error, ERROR_NOT_FOUND,
                     "nothing to bill: none of them shows anything%s%s. Check that Prometheus scrapes your exporter or "
                     "kube-state-metrics, and that the URL and the tenant are right",
                     *selector ? " with " : "", selector);
}

int init_run(const Settings *settings, KubeClient *client, int64_t history, Buffer *file, FILE *messages, Error *error)
{
    int64_t now = clock_now();
    AUTO(arena_done) Arena arena = {0};
    AUTO(catalog_done) Catalog catalog = catalog_load();
    AUTO(sites_done) Sites sites = {0};
    AUTO(scanner_done) Scanner scanner = {.arena = &arena, .until = now, .oldest = now - history};
    if (survey_store(settings, &scanner, &catalog, &sites, error) < 0)
        return -1;

    AUTO(cluster_objects_done)
    ClusterObjects objects = cluster_objects_list(client, sites.count && sites.items->queues.count);
    AUTO(outline_done) Outline outline = outline_make(&sites, &catalog, &objects, now);
    if (outline.models.count)
        file_write(&outline, settings, &objects, now, file);
    print_warnings(&outline, messages);
    return outline.models.count ? 0 : fail_for_nothing(settings, &catalog, messages, error);
}
