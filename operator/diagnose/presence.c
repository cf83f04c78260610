#include "diagnose/presence.h"

const char *presence_name(Presence presence)
{
    static const char *const names[] = {"Found", "Idle", "Missing"};
    return names[presence];
}

static int on_series(void *answered, const PromSeries *series, Error *error)
{
    (void)error;
    *(bool *)answered |= series->points.count > 0;
    return 0;
}

static int answers(const Prom *prom, const char *query, int64_t now, bool *answered, Error *error)
{
    AUTO(buffer_done) Buffer counting = {0};
    buffer_printf(&counting, "count(%s\n)", query);
    return *query ? prom_query_range(prom, (PromRange){counting.data, now, now, 1}, on_series, answered, error) : 0;
}

static int probe(const Prom *prom, const Recipe *recipe, int64_t now, Presence *presence, Error *error)
{
    bool used = false, covered = false;
    if (answers(prom, recipe->usage.query, now, &used, error) < 0)
        return error_wrap(error, "the usage query");
    if (!used && answers(prom, recipe->coverage, now, &covered, error) < 0)
        return error_wrap(error, "the coverage query");
    *presence = used ? METRICS_FOUND : covered ? METRICS_IDLE : METRICS_MISSING;
    return 0;
}

int presence_probe(const Prom *prom, const Recipe *recipe, int64_t now, Presence *presence, Error *error)
{
    if (probe(prom, recipe, now, presence, error) < 0)
        return -1;
    if (*presence == METRICS_FOUND || !recipe->records.count)
        return 0;

    AUTO(arena_done) Arena arena = {0};
    Recipe expanded;
    Presence at_source;
    if (recipe_expand(recipe, &arena, &expanded, error) < 0 || probe(prom, &expanded, now, &at_source, error) < 0)
        return error_wrap(error, "with the rules written out");
    *presence = at_source < *presence ? at_source : *presence;
    return 0;
}
