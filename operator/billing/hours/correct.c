#include "billing/hours/correct.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/timestamp.h"
#include "billing/hours/correction.h"
#include "billing/hours/starts.h"

/* Returns how many of them have no price. */
static int64_t correct_hours_at(const Billing *billing, const CorrectionRun *run, int64_t start)
{
    AUTO(arena_done) Arena arena = {0};
    HourFilter filter = {.from = start, .to = start + HOUR};
    AUTO(array_done) Hours stored = ledger_hours(billing->ledger, filter, &arena);

    AUTO(correction_step_done) CorrectionStep step = correction_step(run, start, &stored);

    billing_add_hours(billing, &step.opened);
    ARRAY_FOREACH (changed, &step.changed) {
        billing_assign(billing, changed);
        ledger_save_hour(billing->ledger, &changed->hour);
    }
    ARRAY_FOREACH (earlier, &step.superseded)
        ledger_note_correction(billing->ledger, *earlier,
                               "a later correction took over hours that it had not finished, and has their delta");
    return step.unpriced;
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
    int64_t oldest = ledger_next_hour(ledger, correction->from), unpriced = 0;
    int64_t from = oldest && oldest < run.first_billed ? oldest : run.first_billed;
    for (int64_t start = from > correction->from ? from : correction->from;
         start < correction->to && start <= billing->now; start += HOUR)
        unpriced += correct_hours_at(billing, &run, start);
    if (unpriced)
        ledger_note_correction(ledger, run.id,
                               arena_printf(&arena,
                                            "%" PRId64 " hours of methods that have no price for them now were left "
                                            "as they are; to cancel a charge, price it at 0",
                                            unpriced));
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
