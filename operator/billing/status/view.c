#include "billing/status/view.h"

#include <inttypes.h>

#include "base/text.h"
#include "billing/hours/starts.h"
#include "ledger/omissions.h"

void model_view_done(ModelView *view)
{
    model_state_done(&view->state);
    summary_free(view->summary);
    array_done(&view->elsewhere);
    buffer_done(&view->source);
    arena_done(&view->arena);
}

/* A model shows the hours that it owns. It also shows, with no amount, those that it would have inherited but for their
 * currency: they are not billed again, and would otherwise be missing without a word. */
static bool shows(const ModelView *view, const Hour *hour)
{
    const Billing *billing = view->billing;
    const CostModel *model = view->planned->model;
    bool held = false;
    ARRAY_FOREACH (cluster, &view->planned->held_clusters)
        held |= hour_is_of_cluster(hour, *cluster, &billing->aliases);
    if (text_equal(hour->model, model->name))
        return held || text_equal(hour->biller, billing->settings->cluster_name);
    return held && hour->id.start >= view->first_hour && !plan_model(billing->plan, hour->model) &&
           !text_equal(hour->result.currency, model->currency);
}

/* The hours that another cluster's operator has yet to open are in no table, and are Pending all the same. */
static void fill_unopened(ModelView *view, int64_t through)
{
    for (; view->filled_through < through; view->filled_through += HOUR) {
        Hour unopened = {.id.start = view->filled_through, .message = "its operator has not opened this hour"};
        ARRAY_FOREACH (cluster, &view->elsewhere)
            if (unopened.id.start >= cluster->opened_through)
                summary_add(view->summary, &unopened, cluster->name);
    }
}

static void add_hour(void *context, const Hour *hour)
{
    ModelView *view = context;
    if (!shows(view, hour))
        return;
    fill_unopened(view, hour->id.start);
    buffer_truncate(&view->source, 0);
    if (*hour->message || !text_equal(hour->result.currency, view->summary->currency)) {
        buffer_printf(&view->source, "%s/%s", hour->item, hour->method);
        if (view->planned->held_clusters.count > 1)
            buffer_printf(&view->source, " on %s", hour->id.cluster);
    }
    summary_add(view->summary, hour, buffer_text(&view->source));
}

static void find_other_billers(ModelView *view)
{
    const CostModel *model = view->planned->model;
    view->filled_through = INT64_MAX;
    ARRAY_FOREACH (cluster, &model->clusters) {
        if (cluster->problem.message || plan_cluster(view->billing->plan, cluster->name) ||
            !strings_contain(&view->planned->held_clusters, cluster->name))
            continue;
        AUTO(model_state_done)
        ModelState state = ledger_model(view->billing->ledger, cluster->name, model->name, &view->arena);
        int64_t through = state.opened_through > view->first_hour ? state.opened_through : view->first_hour;
        if (!state.uid) {
            view->unmetered = cluster->name;
            continue;
        }
        *ARRAY_PUSH(&view->elsewhere) = (Elsewhere){cluster->name, through};
        view->filled_through = through < view->filled_through ? through : view->filled_through;
    }
}

static Summary *begin_summary(const ModelView *view, const Omissions *omissions)
{
    const CostModel *model = view->planned->model;
    Summary *summary = summary_new(model->currency, model->time_zone, view->billing->now);
    ARRAY_FOREACH (omission, omissions)
        if (text_equal(omission->model, model->name) &&
            strings_contain(&view->planned->held_clusters, omission->cluster))
            summary_omit(summary, omission->since);
    return summary;
}

static int64_t at_most(int64_t moment, int64_t cut)
{
    return moment < cut ? moment : cut;
}

static Digest stamp_past(const ModelView *view, const Summary *begun, int64_t cut)
{
    const Billing *billing = view->billing;
    const CostModel *model = view->planned->model;
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %zu", model->uid,
                  model->generation, view->first_hour, cut, begun->months[0].start, at_most(begun->omitted_from, cut),
                  billing->aliases.count);
    ARRAY_FOREACH (cluster, &view->planned->held_clusters)
        buffer_printf(&text, "\nholds %s", *cluster);
    ARRAY_FOREACH (cluster, &view->elsewhere)
        buffer_printf(&text, "\nopened %s %" PRId64, cluster->name, at_most(cluster->opened_through, cut));
    ARRAY_FOREACH (other, &billing->plan->models)
        buffer_printf(&text, "\nbeside %s", other->model->name);
    return digest_of(text.data, text.length);
}

static void read_past(ModelView *view, int64_t cut)
{
    const int64_t oldest = view->summary->months[LISTED_MONTHS - 1].start;
    ledger_visit_hours(view->billing->ledger, (HourFilter){.to = oldest, .unfinished = true}, add_hour, view);
    ledger_visit_hours(view->billing->ledger, (HourFilter){.from = oldest, .to = cut, .streamed = true, .brief = true},
                       add_hour, view);
    fill_unopened(view, cut);
}

void model_view_read(ModelView *view, PastMonths *past)
{
    const Billing *billing = view->billing;
    const CostModel *model = view->planned->model;
    view->state = ledger_model(billing->ledger, billing->settings->cluster_name, model->name, &view->arena);
    view->first_hour = starts_first_hour(&view->state, model);
    find_other_billers(view);
    AUTO(array_done) Omissions omissions = ledger_omissions(billing->ledger, &view->arena);
    Summary *whole = begin_summary(view, &omissions);

    const int64_t cut = whole->months[whole->months[0].start > listed_from(billing->now)].start;
    const Digest stamp = stamp_past(view, whole, cut);
    AUTO(array_done) HourRanges changed = ledger_changes(billing->ledger, &past->cursor);
    if (ranges_touch(&changed, (HourRange){0, cut}) || !text_equal(stamp.text, past->stamp.text)) {
        summary_free(past->summary);
        view->summary = past->summary = begin_summary(view, &omissions);
        read_past(view, cut);
        past->stamp = stamp;
    }
    view->summary = whole;
    summary_resume(whole, past->summary, cut);
    view->filled_through = view->filled_through > cut ? view->filled_through : hour_from(cut);
    ledger_visit_hours(billing->ledger, (HourFilter){.from = cut, .streamed = true, .brief = true}, add_hour, view);
    fill_unopened(view, hour_of(billing->now));
}

void past_months_done(PastMonths *past)
{
    summary_free(past->summary);
    *past = (PastMonths){0};
}
