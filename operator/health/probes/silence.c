#include "health/probes/silence.h"

#include <inttypes.h>

#include "api/conditions.h"
#include "base/text.h"
#include "prom/selectors.h"

#define PLATFORM_QUOTAS "cpaas_project_resourcequota"

/* A query may select a metric in several ways, one for each form of scraping, and needs only one to answer. */
static bool any_selects(Probe *probe, const Selectors *selectors, const char *metric, const char **failure)
{
    ARRAY_FOREACH (selector, selectors)
        if (text_equal(selector->metric, metric) &&
            probe_finds(probe, selector_text(selector, selector->matchers.count, &probe->arena), failure))
            return true;
    return false;
}

static void blame_matcher(Probe *probe, const Selector *selector, Silence *silence)
{
    Arena *arena = &probe->arena;
    size_t passed = 0;
    while (passed + 1 < selector->matchers.count &&
           probe_finds(probe, selector_text(selector, passed + 1, arena), &silence->failure))
        passed++;
    const Matcher *matcher = &selector->matchers.items[passed];
    const Answer *seen =
        probe_group(probe, selector_text(selector, passed, arena),
                    COLUMNS({"slark_value", matcher->label},
                            {PROBE_HAS "exported", arena_printf(arena, "exported_%s", matcher->label)}));
    silence->failure = text_or(silence->failure, seen->failure);
    AUTO(array_done) Strings values = {0};
    ARRAY_FOREACH (row, &seen->rows) {
        if (pairs_get(row, "slark_value"))
            *ARRAY_PUSH(&values) = pairs_get(row, "slark_value");
        silence->exported |= pairs_get(row, PROBE_HAS "exported") != NULL;
    }
    silence->selector = selector_text(selector, passed + 1, arena);
    silence->label = matcher->label;
    silence->values = names_join(&values, "\"", arena);
    silence->names_values = matcher_names_values(matcher);
}

static void blame_range(Probe *probe, const Selector *selector, Silence *silence)
{
    Arena *arena = &probe->arena;
    const char *text = selector_text(selector, selector->matchers.count, arena);
    const char *ranged = arena_printf(arena, "%s[%" PRId64 "s]", text, selector->range);
    if (probe_finds(probe, text, &silence->failure) &&
        !probe_finds(probe, arena_printf(arena, "last_over_time(%s)", ranged), &silence->failure))
        silence->lapsed = ranged;
}

static Selectors selectors_under(const char *query, int negations, Arena *arena)
{
    Selectors selectors = selectors_of(query, arena);
    size_t kept = 0;
    ARRAY_FOREACH (selector, &selectors)
        if (selector_negations(selector, query) == negations)
            selectors.items[kept++] = *selector;
    selectors.count = kept;
    return selectors;
}

static Silence gather(Probe *probe, const char *query, int negations)
{
    Silence silence = {0};
    AUTO(array_done) Strings absent = {0};
    Selectors selectors = selectors_under(query, negations, &probe->arena);
    ARRAY_FOREACH (selector, &selectors) {
        if (!probe_finds(probe, selector->metric, &silence.failure))
            *ARRAY_PUSH(&absent) = selector->metric;
        else if (!silence.selector && selector->matchers.count &&
                 !any_selects(probe, &selectors, selector->metric, &silence.failure))
            blame_matcher(probe, selector, &silence);
        else if (!silence.lapsed && selector->range)
            blame_range(probe, selector, &silence);
    }
    silence.absent = names_join(&absent, "", &probe->arena);
    return silence;
}

/* In `a unless (b unless c)`, a lack of b empties nothing, and a lack of c matters only if a is there. */
Silence silence_gather(Probe *probe, const char *query)
{
    Silence silence = gather(probe, query, 0);
    return *silence.absent || silence.selector || silence.lapsed || silence.failure ? silence : gather(probe, query, 2);
}

static const char *describe_mismatch(const Silence *silence, Arena *arena)
{
    const char *instead = *silence->values ? arena_printf(arena, "label %s has %s", silence->label, silence->values)
                                           : arena_printf(arena, "none has the label %s", silence->label);
    if (silence->exported)
        return arena_printf(arena,
                            "no series matches %s; %s, which the scrape has set. The exporter's value is in "
                            "exported_%s: use that label, or scrape with honorLabels: true",
                            silence->selector, instead, silence->label);
    return arena_printf(arena,
                        "no series matches %s; %s. If one should, correct the matcher or the parameter that sets it",
                        silence->selector, instead);
}

Finding silence_judge(const Silence *silence, bool idle, bool priced, Arena *arena)
{
    if (silence->failure)
        return (Finding){
            idle ? SEVERITY_WARNING : SEVERITY_BROKEN, REASON_QUERY_FAILED,
            arena_printf(arena, "the query gives nothing, and asking for its metrics fails: %s", silence->failure)};
    if (silence->selector && (!idle || silence->names_values))
        return (Finding){idle ? SEVERITY_WARNING : SEVERITY_BROKEN, REASON_NO_MATCH, describe_mismatch(silence, arena)};
    if (idle)
        return (Finding){SEVERITY_OK, REASON_IDLE, "the exporter is there, and nothing is in use"};
    if (silence->lapsed)
        return (Finding){SEVERITY_BROKEN, REASON_EMPTY_RESULT,
                         arena_printf(arena,
                                      "%s is empty, as the last sample is older than that range. Check that the "
                                      "exporter still runs, and scrape it more often or widen the range",
                                      silence->lapsed)};
    if (text_equal(silence->absent, PLATFORM_QUOTAS) && !priced)
        return (Finding){SEVERITY_NOTE, REASON_NOT_SCRAPED,
                         "not in use: it has no price, and " PLATFORM_QUOTAS " exists only on Alauda's platform"};
    if (text_equal(silence->absent, PLATFORM_QUOTAS))
        return (Finding){SEVERITY_BROKEN, REASON_NOT_SCRAPED,
                         "Prometheus has no series of " PLATFORM_QUOTAS ", which exists only on Alauda's platform. "
                         "Elsewhere, remove this method's price"};
    if (*silence->absent)
        return (Finding){SEVERITY_BROKEN, REASON_NOT_SCRAPED,
                         arena_printf(arena,
                                      "Prometheus has no series of %s. Check the spelling, that the exporter runs, "
                                      "and that a ServiceMonitor which Prometheus selects scrapes it",
                                      silence->absent)};
    return (Finding){SEVERITY_BROKEN, REASON_EMPTY_RESULT,
                     "the query gives nothing. Try its selectors, joins and comparisons in Prometheus one by one"};
}
