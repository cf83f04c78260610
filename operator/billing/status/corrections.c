#include "ledger/corrections.h"
#include "base/text.h"
#include "billing/hours/correct.h"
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
                        const char *cluster, Outcome *outcome)
{
    AUTO(arena_done) Arena arena = {0};
    int64_t id = ledger_find_correction(billing->ledger, cluster, planned->model->name, correction);
    if (!id) {
        outcome->pending = true;
        outcome->failed |= correction_mistake(planned, correction, &arena) != NULL;
        add_message(outcome, correction_obstacle(planned, correction, billing->now, &arena));
        if (!plan_cluster(billing->plan, cluster))
            add_message(outcome, arena_printf(&arena, "it waits for the operator of cluster %s", cluster));
        return;
    }
    CorrectionProgress progress = ledger_correction_progress(billing->ledger, id, correction, &arena);
    if (*progress.ran_as)
        add_message(outcome, arena_printf(&arena, "it ran as %s, and runs only once: give the edited one a new name",
                                          progress.ran_as));
    Error error;
    if (decimal_add(&outcome->delta, progress.delta, &error) < 0)
        add_message(outcome, error.message);
    outcome->started = true;
    outcome->pending |= progress.hours_left > 0;
    outcome->failed |= *progress.failure || *progress.trouble;
    add_message(outcome, progress.failure);
    if (*progress.trouble)
        add_message(outcome, arena_printf(&arena, "it is being tried again: %s", progress.trouble));
    add_message(outcome, progress.note);
}

cJSON *status_corrections(const Billing *billing, const ModelPlan *planned)
{
    cJSON *list = cJSON_CreateArray();
    ARRAY_FOREACH (correction, &planned->model->corrections) {
        Outcome outcome = {.pending = !planned->held_clusters.count};
        ARRAY_FOREACH (cluster, &planned->held_clusters)
            add_cluster(billing, planned, correction, *cluster, &outcome);
        cJSON *entry = json_push_object(list);
        json_set_string(entry, "name", correction->name);
        json_set_string(entry, "phase", outcome.failed ? "Failed" : outcome.pending ? "Pending" : "Done");
        if (outcome.started)
            json_set_string(entry, "delta", decimal_format(outcome.delta).text);
        status_set_message(entry, outcome.message.data);
        buffer_done(&outcome.message);
    }
    return list;
}
