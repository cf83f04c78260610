#include "billing/hours/guard.h"

#include "api/conditions.h"
#include "base/crypto.h"
#include "base/text.h"

enum { TOKEN_LENGTH = 16 };

bool guard_mark_is_ahead(const LedgerMark *mark, const Billers *billers, const Biller *own)
{
    if (!mark->sequence || (own && text_equal(mark->id, own->forgiven)))
        return false;
    const Biller *biller = billers_find(billers, mark->cluster);
    return !biller || !text_equal(mark->id, biller->id) || biller->sequence < mark->sequence;
}

/* The first whose status shows results that the ledger lacks, or NULL. */
static const CostModel *model_ahead(const GuardEvidence *evidence, const Biller *own)
{
    ARRAY_FOREACH (model, evidence->models)
        if (guard_mark_is_ahead(&(*model)->mark, evidence->billers, own))
            return *model;
    return NULL;
}

/* Accepting gives the operator a new id, so a token works once, and only for the ledger and status that it was made
 * for. */
static Digest token_for(const Biller *own, const char *cluster_uid, const CostModel *ahead)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %s %s", own->id, cluster_uid, ahead ? ahead->mark.id : "");
    Digest token = digest_of(text.data, text.length);
    token.text[TOKEN_LENGTH] = '\0';
    return token;
}

static bool is_accepted(const CostModels *models, const char *token)
{
    ARRAY_FOREACH (model, models)
        if (text_equal((*model)->acceptance, token))
            return true;
    return false;
}

static Halt halt_for(const Biller *own, const CostModel *ahead, bool mismatch, const char *token)
{
    Halt halt = {.reason = mismatch ? REASON_LEDGER_MISMATCH : REASON_LEDGER_BEHIND};
    AUTO(buffer_done) Buffer text = {0};
    if (mismatch)
        buffer_printf(&text,
                      "the ledger has cluster \"%s\" under another kube-system namespace. Give each cluster its own "
                      "--cluster-name; or, if this cluster replaces that one,",
                      own->name);
    else
        buffer_printf(&text,
                      "the ledger lacks results that CostModel %s shows (billed through %s). Restore the right ledger; "
                      "or, to measure what it lacks again at the present prices,",
                      ahead->name, text_or(ahead->billed_through, "no hour"));
    buffer_printf(&text, " annotate a CostModel with %s=%s", ACCEPT_ANNOTATION, token);
    text_copy(halt.message, sizeof halt.message, text.data);
    return halt;
}

static bool is_wanted(const Plan *plan, const char *cluster)
{
    ARRAY_FOREACH (planned, &plan->models)
        if (strings_contain(&planned->wanted_clusters, cluster))
            return true;
    return false;
}

/* Another name with our kube-system namespace was ours, unless a model still has a cluster of that name. One without
 * models has been taken over already. */
static bool is_former_name(const Biller *biller, const Biller *own, const Plan *plan)
{
    return !text_equal(biller->name, own->name) && text_equal(biller->cluster_uid, own->cluster_uid) &&
           biller->models && !is_wanted(plan, biller->name);
}

GuardRuling guard_rule(const GuardEvidence *evidence)
{
    const char *name = evidence->plan->cluster_name;
    const Biller *known = billers_find(evidence->billers, name);
    const Biller fresh = {name, evidence->cluster_uid, evidence->fresh_id, .forgiven = ""};
    GuardRuling ruling = {.own = known ? *known : fresh, .changed = !known};
    Biller *own = &ruling.own;

    const CostModel *ahead = model_ahead(evidence, own);
    bool mismatch = !text_equal(own->cluster_uid, evidence->cluster_uid);
    if (ahead || mismatch) {
        Digest token = token_for(own, evidence->cluster_uid, ahead);
        if (!is_accepted(evidence->models, token.text)) {
            ruling.halt = halt_for(own, ahead, mismatch, token.text);
            return ruling;
        }
        *own = (Biller){name, fresh.cluster_uid, fresh.id, own->sequence, .forgiven = ahead ? ahead->mark.id : own->id};
        ruling.changed = ruling.accepted = true;
        ruling.rebuilt = mismatch;
    }
    ARRAY_FOREACH (biller, evidence->billers)
        if (is_former_name(biller, own, evidence->plan))
            *ARRAY_PUSH(&ruling.former_names) = biller->name;
    return ruling;
}

void guard_ruling_done(GuardRuling *ruling)
{
    array_done(&ruling->former_names);
}
