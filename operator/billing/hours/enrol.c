#include "billing/hours/enrol.h"

#include "base/crypto.h"
#include "base/log.h"
#include "ledger/namespaces.h"

Halt biller_enrol(Billing *billing, const KubeObjects *objects, const char *cluster_uid)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Billers billers = ledger_billers(billing->ledger, &arena);
    AUTO(array_done) CostModels models = {0};
    ARRAY_FOREACH (object, objects)
        *ARRAY_PUSH(&models) = (*object)->value;
    const Digest fresh_id = digest_random();

    AUTO(guard_ruling_done)
    GuardRuling ruling = guard_rule(&(GuardEvidence){&billers, &models, billing->plan, cluster_uid, fresh_id.text});

    if (ruling.accepted)
        log_warning("the ledger is accepted as it is, through the annotation %s", ACCEPT_ANNOTATION);
    if (ruling.rebuilt)
        ledger_carry_namespaces(billing->ledger, ruling.own.name);
    if (ruling.changed)
        ledger_save_biller(billing->ledger, &ruling.own);
    ARRAY_FOREACH (former, &ruling.former_names)
        ledger_hand_over(billing->ledger, *former, ruling.own.name);
    billing_read_aliases(billing);
    ARRAY_FOREACH (former, &ruling.former_names)
        billing_rename(billing, (Alias){ALIAS_CLUSTER, ruling.own.name, *former, INT64_MAX});
    return ruling.halt;
}

bool ledger_lacks_shown_results(Ledger *ledger, const Plan *plan)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(array_done) Billers billers = ledger_billers(ledger, &arena);
    ARRAY_FOREACH (planned, &plan->models)
        if (guard_mark_is_ahead(&planned->model->mark, &billers, billers_find(&billers, plan->cluster_name)))
            return true;
    return false;
}

int ledger_is_behind(Ledger *ledger, const Plan *plan, Error *error)
{
    ledger_begin(ledger, LEDGER_READ);
    bool behind = ledger_lacks_shown_results(ledger, plan);
    return ledger_end(ledger, error) < 0 ? -1 : behind;
}
