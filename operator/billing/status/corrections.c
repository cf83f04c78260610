#include "base/text.h"
#include "billing/hours/correction.h"
#include "billing/status/private.h"

typedef struct {
    Decimal delta;
    bool started, pending, failed;
    Buffer message;
} Outcome;

static void add_message(Outcome *outcome, const char *message)
{
    if (text_empty(message) || text_equal(outcome->message.data, message))
        return;
    buffer_separate(&outcome->message, "; ");
    buffer_add(&outcome->message, message);
}

static void add_cluster(const Billing *billing, const ModelPlan *planned, const Correction *correction,
                        const char *cluster, const StartedCorrection *record, Outcome *outcome)
{
    AUTO(arena_done) Arena arena = {0};
    if (!record) {
        outcome->pending = true;
        outcome->failed |= correction_mistake(planned, correction, &arena) != NULL;
        add_message(outcome, correction_obstacle(planned, correction, billing->now, &arena));
        if (!plan_cluster(billing->plan, cluster))
            add_message(outcome, arena_printf(&arena, "it waits for the operator of cluster %s", cluster));
        return;
    }
    CorrectionProgress progress = ledger_correction_progress(billing->ledger, record->id, &arena);
    if (!text_equal(record->scope, correction_scope(correction, &arena)))
        add_message(outcome, arena_printf(&arena, "it ran as %s, and runs only once: give the edited one a new name",
                                          record->scope));
    Error error;
    if (decimal_add(&outcome->delta, progress.delta, &error) < 0)
        add_message(outcome, error.message);
    outcome->started = true;
    outcome->pending |= progress.hours_left > 0;
    outcome->failed |= *record->failure || *progress.trouble;
    add_message(outcome, record->failure);
    if (*progress.trouble)
        add_message(outcome, arena_printf(&arena, "it is being tried again: %s", progress.trouble));
    add_message(outcome, record->note);
}

cJSON *status_corrections(const Billing *billing, const ModelPlan *planned)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) StartedCorrections started = ledger_corrections(billing->ledger, &arena);
    cJSON *list = cJSON_CreateArray();
    ARRAY_FOREACH (correction, &planned->model->corrections) {
        Outcome outcome = {0};
        ARRAY_FOREACH (cluster, &planned->held_clusters)
            if (correction_covers(correction, *cluster) || correction_mistake(planned, correction, &arena))
                add_cluster(billing, planned, correction, *cluster,
                            correction_find(&started, *cluster, planned->model->name, correction), &outcome);
        cJSON *entry = json_push_object(list);
        json_set_string(entry, "name", correction->name);
        json_set_string(entry, "phase",
                        outcome.failed                        ? "Failed"
                        : outcome.pending || !outcome.started ? "Pending"
                                                              : "Done");
        if (outcome.started)
            json_set_string(entry, "delta", decimal_format(outcome.delta).text);
        status_set_message(entry, outcome.message.data);
        buffer_done(&outcome.message);
    }
    return list;
}
