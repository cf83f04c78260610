#include "billing/hours/correct.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/timestamp.h"
#include "billing/hours/correction.h"
#include "billing/hours/starts.h"
#include "ledger/changes.h"

/* The hours that are read and written at once. */
enum { WINDOW = 7 * DAY };

/* How many hours stay as they are. */
typedef struct {
    int64_t unpriced, dropped;
    int64_t last_dropped;
} Untouched;

static void correct_window(const Billing *billing, const CorrectionRun *run, HourRange window, Untouched *untouched)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done)
    Hours stored = ledger_hours(billing->ledger, (HourFilter){.from = window.from, .to = window.to}, &arena);
    AUTO(array_done) Assignments opened = {0};
    AUTO(array_done) Hours changed = {0};
    int64_t last_superseded = 0;
    for (size_t first = 0; window.from < window.to; window.from += HOUR) {
        Hours same = {.items = first < stored.count ? &stored.items[first] : NULL};
        for (; first < stored.count && stored.items[first].id.start == window.from; first++)
            same.count++;

        AUTO(correction_step_done) CorrectionStep step = correction_step(run, window.from, &same);

        ARRAY_FOREACH (assignment, &step.opened)
            *ARRAY_PUSH(&opened) = *assignment;
        ARRAY_FOREACH (assignment, &step.changed) {
            billing_assign(billing, assignment);
            *ARRAY_PUSH(&changed) = assignment->hour;
        }
        ARRAY_FOREACH (earlier, &step.superseded) {
            if (*earlier != last_superseded)
                ledger_note_correction(
                    billing->ledger, *earlier,
                    "a later correction took over hours that it had not finished, and has their delta");
            last_superseded = *earlier;
        }
        untouched->unpriced += step.unpriced;
        untouched->dropped += step.dropped;
        untouched->last_dropped = step.dropped ? window.from : untouched->last_dropped;
    }
    billing_add_hours(billing, &opened);
    ledger_reassign_hours(billing->ledger, &changed);
}

static void explain_untouched(Ledger *ledger, int64_t id, const Untouched *untouched)
{
    AUTO(arena_done) Arena arena = {0};
    if (untouched->unpriced)
        ledger_note_correction(ledger, id,
                               arena_printf(&arena,
                                            "%" PRId64 " hours of methods that have no price for them now were left "
                                            "as they are; to cancel a charge, price it at 0",
                                            untouched->unpriced));
    if (untouched->dropped)
        ledger_fail_correction(ledger, id,
                               arena_printf(&arena,
                                            "the lines of %" PRId64
                                            " %s of methods, up to %s, are gone (--keep-lines), so those "
                                            "stay as they were; a Contract's adjustment can make up for them",
                                            untouched->dropped, untouched->dropped > 1 ? "hours" : "hour",
                                            timestamp_format(untouched->last_dropped).text));
}

static void start_on_cluster(const Billing *billing, const ModelPlan *planned, const Correction *correction,
                             const Cluster *cluster)
{
    const CostModel *model = planned->model;
    Ledger *ledger = billing->ledger;
    AUTO(arena_done) Arena arena = {0};
    AUTO(model_state_done)
    ModelState state = ledger_model(ledger, billing->settings->cluster_name, model->name, &arena);
    AUTO(array_done) Streams streams = correction_streams(planned, correction, cluster);
    const StartedCorrection record = {.cluster = cluster->name,
                                      .model = model->name,
                                      .name = correction->name,
                                      .from = correction->from,
                                      .to = correction->to,
                                      .scope = correction_scope(correction, &arena),
                                      .reason = correction->reason};
    const CorrectionRun run = {.correction = correction,
                               .id = ledger_add_correction(ledger, &record),
                               .cluster = cluster,
                               .aliases = &billing->aliases,
                               .first_billed = starts_first_hour(&state, model),
                               .now = billing->now,
                               .streams = streams};

    /* Its range may begin decades before there is anything to correct or to open. */
    const int64_t oldest = ledger_next_hour(ledger, correction->from);
    const int64_t from = oldest && oldest < run.first_billed ? oldest : run.first_billed;
    const int64_t next = hour_of(billing->now) + HOUR, to = correction->to < next ? correction->to : next;
    Untouched untouched = {0};
    for (int64_t start = from > correction->from ? from : correction->from; start < to; start += WINDOW)
        correct_window(billing, &run, (HourRange){start, to - start < WINDOW ? to : start + WINDOW}, &untouched);
    explain_untouched(ledger, run.id, &untouched);
    log_info("CostModel %s: starting correction %s on cluster %s", model->name, correction->name, cluster->name);
}

void corrections_start(const Billing *billing, const ModelPlan *planned)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) StartedCorrections started = ledger_corrections(billing->ledger, &arena);
    ARRAY_FOREACH (cluster, &planned->metered)
        ARRAY_FOREACH (correction, &planned->model->corrections)
            if (correction_covers(correction, cluster->name) &&
                !correction_obstacle(planned, correction, billing->now, &arena) &&
                !correction_find(&started, cluster->name, planned->model->name, correction))
                start_on_cluster(billing, planned, correction, cluster);
}
