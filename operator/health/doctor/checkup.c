#include "health/doctor/checkup.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "billing/price/terms.h"

void checkup_done(Checkup *checkup)
{
    ARRAY_FOREACH (holder, &checkup->holders)
        holdings_done(&holder->holdings);
    array_done(&checkup->holders);
    MAP_FOREACH (entry, &checkup->readings)
        array_done(entry->value);
    map_done(&checkup->readings);
    listing_cache_clear(&checkup->listings);
    buffer_done(&checkup->console);
    probes_done(&checkup->probes);
    plan_done(&checkup->plan);
    inventory_done(&checkup->inventory);
    arena_done(&checkup->arena);
}

/* A label's value may hold anything, and must not be able to drive the terminal. */
static void print_text(const Checkup *checkup, const char *text, bool keep_lines)
{
    while (*text) {
        uint32_t character = 0;
        size_t length = text_decode(text, &character);
        bool control = character < ' ' || (character >= 0x7F && character <= 0x9F);
        if (length && (!control || (keep_lines && character == '\n')))
            (void)fwrite(text, 1, length, checkup->out);
        else
            (void)fputc(' ', checkup->out);
        text += length ? length : 1;
    }
}

void checkup_report(Checkup *checkup, const char *link, Finding finding)
{
    static const char *const words[] = {"ok", "note", "warning", "BROKEN"};
    checkup->counts[finding.severity]++;
    (void)fprintf(checkup->out, "  %-8s %-10s ", words[finding.severity], link);
    print_text(checkup, finding.message, false);
    (void)fputc('\n', checkup->out);
}

Finding checkup_locate(Checkup *checkup, const Cluster *cluster, Finding finding)
{
    size_t clusters = 0;
    ARRAY_FOREACH (planned, &checkup->plan.models)
        clusters += planned->metered.count;
    const char *prefix = arena_printf(&checkup->arena, "cluster %s: ", cluster->name);
    if (clusters > 1 && !text_after(finding.message, prefix))
        finding.message = arena_printf(&checkup->arena, "%s%s", prefix, finding.message);
    return finding;
}

bool checkup_covers(const Checkup *checkup, const char *item)
{
    return !checkup->only || text_equal(checkup->only, item);
}

const Price *next_price(const CostModel *model, const char *item, const char *method)
{
    const Price *price = model ? price_at(model, item, method, hour_from(clock_now())) : NULL;
    return price && !price->problem.message ? price : NULL;
}

const Tariff *next_tariff(const CostModel *model, const char *item, const char *method)
{
    const Price *price = next_price(model, item, method);
    return price ? &price->tariff : NULL;
}

int checkup_conclude(const Checkup *checkup, Error *error)
{
    print_text(checkup, buffer_text(&checkup->console), true);
    int broken = checkup->counts[SEVERITY_BROKEN], warnings = checkup->counts[SEVERITY_WARNING];
    (void)fprintf(checkup->out, "\n%d broken, %d %s\n", broken, warnings, warnings == 1 ? "warning" : "warnings");
    return fflush(checkup->out) == 0 ? broken : error_errno(error, "writing the findings");
}
