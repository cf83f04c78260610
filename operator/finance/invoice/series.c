#include "finance/invoice/series.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "api/conditions.h"
#include "base/crypto.h"
#include "base/text.h"

const char *series_closed_by(const Periods *periods, const char *model)
{
    const char *series = NULL;
    ARRAY_FOREACH (period, periods)
        series = period->closed && text_equal(period->model, model) ? period->series : series;
    return series;
}

const Period *series_period(const Periods *periods, const char *series, YearMonth month)
{
    ARRAY_FOREACH (period, periods)
        if (period->month == month && text_equal(period->series, series))
            return period;
    return NULL;
}

bool series_has_had(const Periods *periods, const char *series, const char *model)
{
    ARRAY_FOREACH (period, periods)
        if (text_equal(period->series, series) && text_equal(period->model, model))
            return true;
    return false;
}

static Obstacle issuer_obstacle(const SeriesEvidence *evidence, Arena *arena)
{
    const char *named = evidence->model->invoicing.cluster;
    const Strings *runners = evidence->runners;
    if (*named && !strings_contain(runners, named))
        return (Obstacle){REASON_NO_ISSUER, arena_printf(arena,
                                                         "spec.invoicing.cluster: no operator with --cluster-name %s "
                                                         "runs this model on this ledger; this one is %s",
                                                         named, evidence->cluster)};
    if (!*named && runners->count > 1)
        return (Obstacle){
            REASON_NO_ISSUER,
            arena_printf(
                arena,
                "the operators of %s and %s both run this model; name the one that issues in spec.invoicing.cluster",
                runners->items[0], runners->items[1])};
    return (Obstacle){0};
}

static Obstacle obstacle_to(const SeriesEvidence *evidence, const Series *series, Arena *arena)
{
    const CostModel *model = evidence->model;
    const Period *last = series->last_closed;
    /* Another model has the better claim if it has closed the latest month. */
    if (last && !text_equal(last->model, model->name) && model_named(evidence->models, last->model))
        return (Obstacle){REASON_CONFLICT,
                          arena_printf(arena,
                                       "the invoices %s-... go on under CostModel %s; give this model another name",
                                       series->name, last->model)};
    if (last && (!text_equal(last->currency, model->currency) || !text_equal(last->time_zone, model->time_zone)))
        return (Obstacle){
            REASON_CONFLICT,
            arena_printf(
                arena,
                "%s was closed in %s and %s; go on with those, or begin anew under another name and a later billFrom",
                month_format(last->month).text, last->currency, last->time_zone)};
    if (month_at(model->time_zone, evidence->now) - series->first_open >= OPEN_MONTH_LIMIT)
        return (Obstacle){
            REASON_TOO_LARGE,
            arena_printf(arena, "spec.invoicing.from: more than %d months would be open", OPEN_MONTH_LIMIT)};
    return issuer_obstacle(evidence, arena);
}

const CostModel *model_named(const CostModels *models, const char *name)
{
    ARRAY_FOREACH (model, models)
        if (text_equal((*model)->name, name))
            return *model;
    return NULL;
}

/* Of several heirs, the first that drafts in the series has it. The others begin where their predecessor ended, which
 * is returned; for the first it is NO_MONTH. */
static YearMonth end_of_lost_series(const SeriesEvidence *evidence)
{
    YearMonth end = NO_MONTH;
    bool lost = false;
    ARRAY_FOREACH (period, evidence->periods) {
        if (!text_equal(period->series, evidence->inherited))
            continue;
        if (model_named(evidence->models, period->model))
            lost |= !text_equal(period->model, evidence->model->name);
        else if (period->closed)
            end = period->month + 1;
    }
    return lost ? end : NO_MONTH;
}

Series series_decide(const SeriesEvidence *evidence, Arena *arena)
{
    const CostModel *model = evidence->model;
    const Invoicing *invoicing = &model->invoicing;
    const YearMonth after_split = end_of_lost_series(evidence);
    Series series = {.name = text_or(series_closed_by(evidence->periods, model->name),
                                     after_split ? model->name : text_or(evidence->inherited, model->name))};
    ARRAY_FOREACH (period, evidence->periods)
        series.last_closed = period->closed && text_equal(period->series, series.name) ? period : series.last_closed;

    series.first_open = series.last_closed ? series.last_closed->month + 1
                        : invoicing->from  ? invoicing->from
                                           : month_at(model->time_zone, evidence->first_hour);
    series.first_open = invoicing->from > series.first_open ? invoicing->from : series.first_open;
    series.first_open = after_split > series.first_open ? after_split : series.first_open;
    series.elsewhere = !text_equal(text_or(invoicing->cluster, evidence->cluster), evidence->cluster) &&
                       strings_contain(evidence->runners, invoicing->cluster);
    series.obstacle = obstacle_to(evidence, &series, arena);
    return series;
}

const char *invoice_number(const char *series, int64_t number, Arena *arena)
{
    return arena_printf(arena, "%s-%06" PRId64, series, number);
}

/* A payer that is not a plain word already gets a dot, which no plain one has, and a digest. */
const char *invoice_object_name(const char *model, YearMonth month, const char *payer, Arena *arena)
{
    enum { LONGEST_WORD = 63 };
    AUTO(buffer_done) Buffer word = {0};
    bool gap = false;
    for (const unsigned char *at = (const unsigned char *)payer; *at && word.length < LONGEST_WORD; at++) {
        const bool kept = isalnum(*at) && *at < 0x80;
        if (kept && gap)
            buffer_separate(&word, "-");
        if (kept)
            buffer_add_char(&word, (char)tolower(*at));
        gap = !kept;
    }
    const char *plain = text_or(word.data, "payer");
    if (text_equal(plain, payer))
        return arena_printf(arena, "%s-%s-%s", model, month_format(month).text, plain);
    return arena_printf(arena, "%s-%s-%s.%.16s", model, month_format(month).text, plain,
                        digest_of(payer, strlen(payer)).text);
}
