#include "billing/hours/correction.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/price/terms.h"

static bool admits(const Strings *names, const char *name)
{
    return !names->count || strings_contain(names, name);
}

static bool in_scope(const Correction *correction, const char *item, const char *method)
{
    return admits(&correction->items, item) && admits(&correction->methods, method);
}

bool correction_covers(const Correction *correction, const char *cluster)
{
    return admits(&correction->clusters, cluster);
}

/* For the item or, if that is NULL, for the method in one of the correction's items. */
static bool has_price(const ModelPlan *planned, const Correction *correction, const char *item, const char *method)
{
    ARRAY_FOREACH (priced, &planned->priced)
        if (item ? text_equal(priced->item, item)
                 : admits(&correction->items, priced->item) && text_equal(priced->name, method))
            return true;
    return false;
}

const char *correction_mistake(const ModelPlan *planned, const Correction *correction, Arena *arena)
{
    if (correction->problem.message)
        return correction->problem.message;
    ARRAY_FOREACH (item, &correction->items)
        if (!has_price(planned, correction, *item, NULL))
            return arena_printf(arena, "its items name %s, which this model has no price for", *item);
    ARRAY_FOREACH (method, &correction->methods)
        if (!has_price(planned, correction, NULL, *method))
            return arena_printf(arena, "its methods name %s, which this model has no price for%s", *method,
                                correction->items.count ? " in those items" : "");
    ARRAY_FOREACH (cluster, &correction->clusters)
        if (!strings_contain(&planned->wanted_clusters, *cluster))
            return arena_printf(arena, "its clusters name %s, which is not one of this model's", *cluster);
    return NULL;
}

const char *correction_obstacle(const ModelPlan *planned, const Correction *correction, int64_t now, Arena *arena)
{
    const char *mistake = correction_mistake(planned, correction, arena);
    if (mistake)
        return mistake;
    ARRAY_FOREACH (priced, &planned->priced)
        if (!priced->method && !priced->disabled && in_scope(correction, priced->item, priced->name))
            return arena_printf(arena, "it waits for the price of %s/%s to resolve: mend that, or list other items",
                                priced->item, priced->name);
    ARRAY_FOREACH (twin, &planned->twins)
        ARRAY_FOREACH (priced, &planned->priced)
            if (priced->method && !model_plan_bills(planned, twin->name, priced) &&
                correction_covers(correction, twin->name) && in_scope(correction, priced->item, priced->name))
                return arena_printf(arena, "it waits for clusters %s and %s to be told apart", twin->name, twin->value);
    if (correction->from > now)
        return arena_printf(arena, "it waits for its first hour, %s", timestamp_format(correction->from).text);
    return NULL;
}

const StartedCorrection *correction_find(const StartedCorrections *started, const char *cluster, const char *model,
                                         const Correction *correction)
{
    const StartedCorrection *latest = NULL;
    ARRAY_FOREACH (record, started)
        if (text_equal(record->cluster, cluster) && text_equal(record->name, correction->name) &&
            (text_equal(record->model, model) || (record->from == correction->from && record->to == correction->to)))
            latest = record;
    return latest;
}

static void add_names(const char *lead, const Strings *names, Buffer *scope)
{
    ARRAY_FOREACH (name, names)
        buffer_printf(scope, "%s%s", name == names->items ? lead : ", ", *name);
}

const char *correction_scope(const Correction *correction, Arena *arena)
{
    AUTO(buffer_done) Buffer scope = {0};
    buffer_printf(&scope, "%s to %s", timestamp_format(correction->from).text, timestamp_format(correction->to).text);
    add_names(" for ", &correction->items, &scope);
    add_names(" in ", &correction->methods, &scope);
    add_names(" on ", &correction->clusters, &scope);
    buffer_add(&scope, correction->remeasure ? ", measuring again" : "");
    return arena_strdup(arena, scope.data);
}

Streams correction_streams(const ModelPlan *planned, const Correction *correction, const Cluster *cluster)
{
    Streams streams = {0};
    ARRAY_FOREACH (priced, &planned->priced)
        if (model_plan_bills(planned, cluster->name, priced) && in_scope(correction, priced->item, priced->name))
            *ARRAY_PUSH(&streams) = (Stream){.model = planned->model, .cluster = cluster, .priced = priced};
    return streams;
}

static const Price *price_of(const Stream *stream, int64_t start)
{
    return stream ? price_at(stream->model, stream->priced->item, stream->priced->name, start) : NULL;
}

static Stream *stream_of(const CorrectionRun *run, const Hour *hour)
{
    Stream *found = NULL;
    Likeness best = LIKENESS_NONE;
    ARRAY_FOREACH (stream, &run->streams) {
        Likeness likeness = stream_likeness(stream, hour, run->aliases);
        found = likeness > best ? stream : found;
        best = likeness > best ? likeness : best;
    }
    return found;
}

static bool has_hour(const CorrectionRun *run, const Stream *stream, const Hours *hours)
{
    ARRAY_FOREACH (hour, hours)
        if (stream_likeness(stream, hour, run->aliases))
            return true;
    return false;
}

/* An hour that has no result, and is not to be measured again, needs no more than its new terms. */
static void make_due(const CorrectionRun *run, Hour *hour, CorrectionStep *step)
{
    bool remeasure = run->correction->remeasure && hour->id.start + HOUR <= run->now;
    if (!remeasure && !hour->result.id)
        return;
    if (hour->correction)
        *ARRAY_PUSH(&step->superseded) = hour->correction;
    hour->correction = run->id;
    /* An earlier correction's order to measure again holds until the hour is final. */
    hour->remeasure = remeasure || (hour->remeasure && hour->next_try != NEVER);
    hour->first_try = remeasure ? 0 : hour->first_try;
    hour->tries = 0;
    hour->next_try = run->now;
}

CorrectionStep correction_step(const CorrectionRun *run, int64_t start, const Hours *stored)
{
    CorrectionStep step = {0};
    ARRAY_FOREACH (stream, &run->streams) {
        const Price *price = price_of(stream, start);
        if (!price || start < run->first_billed || has_hour(run, stream, stored))
            continue;
        Assignment *opened = ARRAY_PUSH(&step.opened);
        *opened = stream_new_hour(stream, price, start);
        opened->hour.correction = start + HOUR <= run->now ? run->id : 0;
        opened->hour.remeasure = run->correction->remeasure;
    }
    ARRAY_FOREACH (hour, stored) {
        Stream *stream = stream_of(run, hour);
        Assignment changed = {*hour, stream, price_of(stream, start)};
        if (changed.price && hour->lines_dropped) {
            step.dropped++;
        } else if (changed.price) {
            make_due(run, &changed.hour, &step);
            *ARRAY_PUSH(&step.changed) = changed;
        } else if (hour_is_of_cluster(hour, run->cluster->name, run->aliases) &&
                   in_scope(run->correction, hour->item, hour->method)) {
            step.unpriced++;
        }
    }
    return step;
}

void correction_step_done(CorrectionStep *step)
{
    array_done(&step->opened);
    array_done(&step->changed);
    array_done(&step->superseded);
}
